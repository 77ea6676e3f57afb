import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Worktree } from '@org/git-worktrees';
import { codeBlock, failedCheck, inlineCode, paragraphs } from '@org/prompts';
import { plan, type Park, type Plan } from '@org/registry';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { worktreePath } from '../names.ts';
import { NotYet } from '../not-yet.ts';
import { WORKTREE_HOOK_TIMEOUT, WORKTREE_SETUP_COMMANDS, WORKTREE_TEARDOWN_COMMANDS } from '../settings.ts';
import { executeCommands } from './execute.ts';
import { Spool, type CommandsRequest, type Request } from './spool.ts';

export const workspaceParks: Readonly<Record<string, Park>> = {
  setup_failed: {
    summary: 'A set-up command failed, so no agent was started.',
    endsOn: ['reply', 'continue'],
    beforeRun: true,
  },
};

function isScratch(request: Request): boolean {
  return request.kind === 'agent' && request.role === 'decomposer';
}

function scratchOf({ repo, number }: ClaimedIssue): Worktree {
  return repo.clone.worktree(worktreePath(repo, 'decompose', number));
}

/** The decomposer gets a throwaway checkout of the base. Everything else runs in the issue's own worktree. */
export function workspaceOf(claimed: ClaimedIssue, request: Request): Worktree {
  return isScratch(request) ? scratchOf(claimed) : claimed.worktree;
}

/** Makes the worktree exist, level with the remote unless it holds work of ours, and set up. Gives a park if it cannot. */
export async function prepareWorkspace(claimed: ClaimedIssue, request: Request): Promise<Plan | undefined> {
  const { git } = claimed;
  const worktree = workspaceOf(claimed, request);
  const { base, head = base } = await git.remote();
  if (isScratch(request)) {
    await removeWorkspace(claimed, worktree);
    await worktree.ensure(base);
  } else {
    await worktree.ensure(head);
    const checkout = await git.checkout();
    const behind = checkout.head !== undefined && checkout.head !== head;
    if (behind && checkout.dirty.length === 0 && !checkout.offBranch && !(await git.hasUnpublished()))
      await worktree.moveTo(head);
    git.forgetCheckout();
  }
  return setUp(claimed, worktree, base);
}

/** Removes the scratch checkout once its result is saved. One that was changed stays, for a person to look at. */
export async function releaseScratch(claimed: ClaimedIssue): Promise<void> {
  const { job, park_reason: reason } = claimed.state;
  if (!job && reason !== 'decomposer_dirty' && !claimed.signal.aborted)
    await removeWorkspace(claimed, scratchOf(claimed));
}

/** Tears the worktree down and removes it. A failed teardown is logged, and keeps nothing. */
export async function removeWorkspace(claimed: ClaimedIssue, worktree: Worktree): Promise<void> {
  const commands = claimed.repo.settings.get(WORKTREE_TEARDOWN_COMMANDS);
  const failure = commands.length > 0 && worktree.exists() && (await runHook(claimed, worktree, commands));
  if (failure) claimed.log.channel('worktree_lifecycle').warn(`Teardown: ${failure}`);
  await worktree.remove();
}

/** Runs once for each worktree, base commit and list of commands, so a rebase or a new setting runs it again. */
async function setUp(claimed: ClaimedIssue, worktree: Worktree, base: string): Promise<Plan | undefined> {
  const commands = claimed.repo.settings.get(WORKTREE_SETUP_COMMANDS);
  if (commands.length === 0) return undefined;
  const { head = base } = await worktree.inspect();
  const stamp = JSON.stringify([commands, await claimed.git.history.mergeBase(head, base)]);
  const note = await worktree.notePath('orchestrator-setup');
  if (existsSync(note) && readFileSync(note, 'utf8') === stamp) return undefined;

  const failure = await runHook(claimed, worktree, commands);
  if (failure) return plan().park('setup_failed', failure);
  writeFileSync(note, stamp);
  return undefined;
}

/** Gives an account of the command that failed, if one did. */
async function runHook(
  claimed: ClaimedIssue,
  worktree: Worktree,
  commands: readonly string[],
): Promise<string | undefined> {
  const request: CommandsRequest = {
    kind: 'commands',
    commands,
    timeoutSeconds: claimed.repo.settings.get(WORKTREE_HOOK_TIMEOUT),
    stage: claimed.reading.stage.name,
    owner: 'core',
    handler: 'hook',
  };
  const run = (tag: string): ReturnType<typeof executeCommands> => executeCommands(claimed, request, tag, worktree);
  const last = (await new Spool(claimed.files).during(request, await worktree.inspect(), run)).at(-1);
  if (claimed.signal.aborted) throw new NotYet('the daemon is stopping');
  if (last?.timedOut) return paragraphs(`${inlineCode(last.command)} ran out of time.`, codeBlock(last.output));
  return last && last.exitCode !== 0 ? failedCheck(last.command, last.exitCode, last.output) : undefined;
}
