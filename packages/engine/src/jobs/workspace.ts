import type { Worktree } from '@org/git-worktrees';
import { codeBlock, failedCheck, inlineCode, paragraphs } from '@org/prompts';
import { plan, type Park, type Plan } from '@org/registry';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { fetchSnapshot } from '../journal/refs.ts';
import { worktreePath } from '../names.ts';
import { NotYet } from '../not-yet.ts';
import { WORKTREE_HOOK_TIMEOUT, WORKTREE_SETUP_COMMANDS, WORKTREE_TEARDOWN_COMMANDS } from '../settings.ts';
import { isHeld } from '../snapshot/labels.ts';
import { executeCommands } from './execute.ts';
import { beginRebase, moveCheckout } from './move-checkout.ts';
import { Spool, type CommandsRequest, type Request } from './spool.ts';
import { WorktreeNotes } from './worktree-notes.ts';

export const workspaceParks: Readonly<Record<string, Park>> = {
  setup_failed: {
    summary: 'A set-up command failed, so no agent was started.',
    endsOn: ['reply', 'continue'],
    beforeRun: true,
  },
};

function isScratch(request: Request): boolean {
  return request.kind === 'agent' && request.role === 'decomposer' && !request.inWorktree;
}

export function scratchOf({ repo, number }: ClaimedIssue): Worktree {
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
  await fetchSnapshot(claimed);
  if (isScratch(request)) await removeWorkspace(claimed, worktree);
  const isNew = !worktree.exists();
  if (isNew) new WorktreeNotes(claimed.repo, worktree).forget();
  await worktree.ensure(isScratch(request) ? base : head);
  if (isScratch(request)) return setUp(claimed, worktree, base);

  if (isNew) git.forgetCheckout();
  const { head: local = head, dirty, offBranch } = await git.checkout();
  // A rebase that an agent has yet to finish is left exactly as it is.
  if (offBranch) return undefined;
  const canFollow = dirty.length === 0 && (local === head || !(await git.hasUnpublished()));
  if (canFollow && local !== head) await moveCheckout(claimed, local, head);
  if (canFollow || local === head) git.levelWith(head);

  const obstacle = await setUp(claimed, worktree, base);
  if (!obstacle && canFollow && request.kind === 'agent' && request.rebaseOnto)
    await beginRebase(claimed, head, request.rebaseOnto);
  return obstacle;
}

/** Removes the scratch checkout once its result is saved. One that was changed stays, for a person to look at. */
export async function releaseScratch(claimed: ClaimedIssue): Promise<void> {
  const { job, park_reason: reason } = claimed.state;
  if (!job && reason !== 'decomposer_dirty' && !claimed.signal.aborted)
    await removeWorkspace(claimed, scratchOf(claimed));
}

async function removeWorkspace(claimed: ClaimedIssue, worktree: Worktree): Promise<void> {
  await tearDown(claimed, worktree);
  await deleteWorkspace(claimed, worktree);
}

/** Runs the teardown commands, and says whether there were any to run. A failure is logged, and keeps nothing. */
export async function tearDown(claimed: ClaimedIssue, worktree: Worktree): Promise<boolean> {
  const commands = claimed.repo.settings.get(WORKTREE_TEARDOWN_COMMANDS);
  if (commands.length === 0 || !worktree.exists()) return false;
  const failure = await runHook(claimed, worktree, commands);
  if (failure) claimed.log.channel('worktree_lifecycle').warn(`Teardown: ${failure}`);
  claimed.git.forgetCheckout();
  return true;
}

export async function deleteWorkspace({ repo }: ClaimedIssue, worktree: Worktree): Promise<void> {
  await worktree.remove();
  new WorktreeNotes(repo, worktree).forget();
}

/** Runs once for each worktree, base commit and list of commands, so a rebase or a new setting runs it again. */
async function setUp(claimed: ClaimedIssue, worktree: Worktree, base: string): Promise<Plan | undefined> {
  const commands = claimed.repo.settings.get(WORKTREE_SETUP_COMMANDS);
  if (commands.length === 0) return undefined;
  const { head = base } = await worktree.inspect();
  const stamp = JSON.stringify([commands, await claimed.git.history.mergeBase(head, base)]);
  const notes = new WorktreeNotes(claimed.repo, worktree);
  if (notes.read().setUpFor === stamp) return undefined;

  const failure = await runHook(claimed, worktree, commands);
  claimed.git.forgetCheckout();
  if (failure) return plan().park('setup_failed', failure);
  notes.add({ setUpFor: stamp });
  // A hook can take minutes, in which the issue may have been paused, closed or relabelled.
  const { stage } = claimed.reading;
  await claimed.recheck();
  const { record, stage: now, pull } = claimed.reading;
  if (isHeld(record) || !record.open || pull?.record.open === false || now !== stage)
    throw new NotYet('the issue changed during its set-up');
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
  const before = await worktree.inspect();
  const last = (await new Spool(claimed.files).during(request, before, run)).at(-1);
  new WorktreeNotes(claimed.repo, worktree).noteBuilt(before.ignored, (await worktree.inspect()).ignored);
  if (claimed.signal.aborted) throw new NotYet('the daemon is stopping');
  if (last?.timedOut) return paragraphs(`${inlineCode(last.command)} ran out of time.`, codeBlock(last.output));
  return last && last.exitCode !== 0 ? failedCheck(last.command, last.exitCode, last.output) : undefined;
}
