import { randomUUID } from 'node:crypto';
import { VERIFY_COMMANDS, VERIFY_TIMEOUT } from '@org/delivery';
import type { CommandStep } from '@org/registry';
import { ClaimedIssue } from '../claimed-issue.ts';
import { Connections } from '../connect.ts';
import { executeCommands } from '../jobs/execute.ts';
import { scratchOf } from '../jobs/workspace.ts';
import type { RepositorySetup } from '../repository.ts';
import { WORKTREE_HOOK_TIMEOUT, WORKTREE_SETUP_COMMANDS, WORKTREE_TEARDOWN_COMMANDS } from '../settings.ts';

/** With the setting that the command is from. */
export type TriedStep = CommandStep & { readonly setting: string };

/** Runs the hooks and the verify commands as an issue would, in a throwaway worktree of the base. */
export async function tryOut(setup: RepositorySetup, signal: AbortSignal): Promise<TriedStep[]> {
  const repo = await new Connections([setup]).connect(setup);
  const claimed = new ClaimedIssue(repo, 0, signal);
  const worktree = scratchOf(claimed);
  const run = async (list: typeof VERIFY_COMMANDS, limit: typeof VERIFY_TIMEOUT): Promise<TriedStep[]> => {
    const task = { commands: repo.settings.get(list), timeoutSeconds: repo.settings.get(limit) };
    const request = { kind: 'commands', ...task, stage: 'doctor', owner: 'core', handler: 'hook' } as const;
    const steps = await executeCommands(claimed, request, randomUUID(), worktree);
    return steps.map((step) => ({ ...step, setting: list.name }));
  };

  await worktree.remove();
  await worktree.ensure((await claimed.git.remote()).base);
  try {
    const setUp = await run(WORKTREE_SETUP_COMMANDS, WORKTREE_HOOK_TIMEOUT);
    const verified = setUp.every(({ exitCode }) => exitCode === 0) ? await run(VERIFY_COMMANDS, VERIFY_TIMEOUT) : [];
    return [...setUp, ...verified, ...(await run(WORKTREE_TEARDOWN_COMMANDS, WORKTREE_HOOK_TIMEOUT))];
  } finally {
    await worktree.remove();
  }
}
