import { parseSpec, type AgentExit } from '@org/agents';
import { pathList } from '@org/prompts';
import { plan, wait, type AgentRun, type Change, type Checkout, type Decider, type Plan } from '@org/registry';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { recovering } from '../parks.ts';
import { PLUGIN_FAILED } from '../plugins/guarded.ts';
import { snapshotOf } from '../snapshot/snapshot.ts';
import { parkOf } from '../state.ts';
import { NOTHING, only, type Carried, type Step } from '../step.ts';
import { countAttempt } from './budget.ts';
import { afterRefusal } from './refusals.ts';
import { sequelOf, sessionAfter } from './sessions.ts';
import { mayWrite, Spool, type AgentRequest, type Request, type Spooled } from './spool.ts';
import { outcomeOf, runFields, usageOf } from './usage.ts';
import { workspaceOf } from './workspace.ts';

/** The answer to a park, and the run that `continue` allowed, are used up once a stage gets a result. */
const USED_UP: Change = { unset: ['resuming', 'waived_limit'] };

/** Closes the pinned job's account, whatever becomes of its result. */
export function accountFor(claimed: ClaimedIssue): Carried {
  const { state } = claimed;
  if (!state.job) return NOTHING;
  const run = new Spool(claimed.files).finishedRun(state.job.id);
  const closed = { unset: ['job'] };
  if (!run) return { changes: [closed], events: [] };
  const { request, result } = run;
  const { exit, seconds, pause, findings } = result;
  const { change, event } = usageOf(claimed, request, exit, seconds);
  const wasRefused = pause !== undefined || exit.failure?.class === 'transient';
  const attempt = request.isAttempt && !wasRefused ? countAttempt(state, Date.now()) : {};
  const found = (findings?.events ?? []).map((one) => ({ ...runFields(state, request), ...one }));
  return {
    changes: [closed, change, attempt, ...sessionAfter(state, request, exit, wasRefused)],
    events: [{ ...findings?.fields, ...event }, ...found],
  };
}

/** What follows from the pinned job: its handler's plan, or another launch on the same input. */
export async function collectJob(claimed: ClaimedIssue): Promise<Step | undefined> {
  const { state, reading } = claimed;
  const { job } = state;
  // A result that a plugin's fault kept from being used waits until somebody has seen to that.
  if (!job || parkOf(state) === PLUGIN_FAILED) return undefined;
  const account = accountFor(claimed);
  const spooled = new Spool(claimed.files).read(job.id);
  // In a fleet, this pass has the claim, so whoever ran the job has lost it.
  if (!spooled && job.host !== claimed.repo.host && !claimed.fleet && Date.parse(job.expires_at) > Date.now()) {
    return only(wait(`the host ${job.host} is running a job`, Date.parse(job.expires_at)));
  }
  // Lost with its host, or overtaken by a relabel or by somebody else's park. What it was given stays unread.
  const overtaken = state.awaiting_human && parkOf(state) !== job.park;
  if (spooled?.request.stage !== reading.stage.name || overtaken) return { ...account, action: plan() };

  const { request, before, phase, result } = spooled;
  if (phase === 'prepared') return { ...account, action: { kind: 'launch', request, before, paidAs: job.id } };
  const after = await checkoutAfter(claimed, spooled);
  const trespass = trespassOf(claimed, request, before, after);

  if (request.kind === 'agent' && result?.kind === 'agent') {
    const sequel = !trespass && sequelOf(request, result.exit);
    if (sequel) return { ...account, action: { kind: 'launch', request: sequel, before } };
    const refusal =
      !trespass &&
      !(request.judgesCheckout && after.head !== before.head) &&
      afterRefusal(snapshotOf(claimed), request, result);
    if (refusal) return { ...account, action: result.pause ? refusal.change({ unset: ['waived_limit'] }) : refusal };

    const run = agentRun(request, result.exit, before, after);
    const recovered = run.failure?.class === 'transient' ? {} : { unset: ['transient_failures'] };
    // A CLI that died before it had a session, or whose provider never answered, has taken nothing in.
    const wasHeard = run.outcome === 'answered' || (run.sessionId !== undefined && run.failure?.class !== 'transient');
    const input = wasHeard ? request.delivers : { set: { tried_input: request.input } };
    const changes = [...account.changes, input, USED_UP, recovered];
    const action = trespass ?? (await handlerOf(claimed, request, 'results')(snapshotOf(claimed, changes), run));
    return handled(claimed, { ...account, changes, action });
  }
  if (result?.kind === 'commands') {
    const changes = [...account.changes, USED_UP];
    const action = await handlerOf(
      claimed,
      request,
      'commandResults',
    )(snapshotOf(claimed, changes), { ...result, before, after });
    return handled(claimed, { ...account, changes, action });
  }
  const leftNothing = phase === 'cut off' && after.head === before.head && after.dirty.length === 0;
  const stop = request.kind === 'agent' && request.ifCutOff && leftNothing ? plan().park(request.ifCutOff) : undefined;
  return { ...account, action: trespass ?? stop ?? { kind: 'launch', request, before } };
}

function handled(claimed: ClaimedIssue, step: Step & { readonly action: Plan }): Step {
  return step.action.terms.park?.reason === PLUGIN_FAILED ? only(step.action) : recovering(claimed, step);
}

async function checkoutAfter(claimed: ClaimedIssue, { request, before }: Spooled): Promise<Checkout> {
  const workspace = workspaceOf(claimed, request);
  if (workspace.branch) return claimed.git.checkout();
  return workspace.exists() ? workspace.inspect() : before;
}

/** Read-only roles must be able to run tests, so nothing stops them writing. They are checked afterwards instead. */
function trespassOf(claimed: ClaimedIssue, request: Request, before: Checkout, after: Checkout): Plan | undefined {
  if (request.kind !== 'agent' || mayWrite(request)) return undefined;
  const moved = after.head !== before.head;
  const touched = after.dirty.filter((path) => !before.dirty.includes(path));
  if (!moved && touched.length === 0) return undefined;
  const where = `The checkout is \`${workspaceOf(claimed, request).directory}\`, and was on \`${before.head}\`.`;
  return plan().park(
    request.ifTrespassing ?? `${request.role}_dirty`,
    [pathList(touched), where].filter(Boolean).join('\n\n'),
  );
}

function handlerOf<Table extends 'results' | 'commandResults'>(
  { repo }: ClaimedIssue,
  { owner, handler }: Request,
  table: Table,
): NonNullable<Decider[Table]>[string] {
  const found = repo.registry.deciders.get(owner)?.[table]?.[handler];
  if (!found) throw new Error(`"${owner}" has no handler "${handler}" in its ${table}.`);
  return found as NonNullable<Decider[Table]>[string];
}

function agentRun(request: AgentRequest, exit: AgentExit, before: Checkout, after: Checkout): AgentRun {
  const { message = '', failure, exitCode, stderr, sessionId } = exit;
  return {
    outcome: outcomeOf(exit),
    backend: parseSpec(request.spec).backend,
    requirements: request.requirements,
    message,
    failure,
    exitCode,
    stderr,
    sessionId,
    before,
    after,
  };
}
