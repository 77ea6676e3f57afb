import { hostname } from 'node:os';
import { parseSpec, type AgentExit } from '@org/agents';
import { pathList } from '@org/prompts';
import {
  plan,
  wait,
  type AgentRun,
  type Change,
  type Checkout,
  type Decider,
  type Plan,
  type WorkflowEvent,
} from '@org/registry';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { recovering } from '../parks.ts';
import { snapshotOf } from '../snapshot/snapshot.ts';
import type { Step } from '../step.ts';
import { needsFreshSession, sessionAfter } from './sessions.ts';
import { Spool, type AgentRequest, type Request, type Spooled } from './spool.ts';
import { usageOf } from './usage.ts';
import { workspaceOf } from './workspace.ts';

/** Closes the pinned job's account, whatever becomes of its result. */
export function accountFor(claimed: ClaimedIssue): { changes: Change[]; events: WorkflowEvent[] } {
  const { state } = claimed;
  if (!state.job) return { changes: [], events: [] };
  const { request, result } = new Spool(claimed.files).read(state.job.id) ?? {};
  const closed = { unset: ['job'] };
  if (request?.kind !== 'agent' || result?.kind !== 'agent') return { changes: [closed], events: [] };
  const { change, event } = usageOf(state, request, result.exit, result.seconds);
  return { changes: [closed, change, sessionAfter(request, result.exit, Date.now())], events: [event] };
}

/** What follows from the pinned job: its handler's plan, or another launch on the same input. */
export async function collectJob(claimed: ClaimedIssue): Promise<Step | undefined> {
  const { job } = claimed.state;
  if (!job) return undefined;
  const account = accountFor(claimed);
  const spooled = new Spool(claimed.files).read(job.id);
  if (!spooled && job.host !== hostname() && Date.parse(job.expires_at) > Date.now()) {
    return { ...account, action: wait(`the host ${job.host} is running a job`, Date.parse(job.expires_at)) };
  }
  // Lost with its host, or overtaken by a relabel. What it was given stays unread.
  if (spooled?.request.stage !== claimed.reading.stage.name) return { ...account, action: plan() };

  const { request, before, phase, result } = spooled;
  if (phase === 'prepared') return { ...account, action: { kind: 'launch', request, paidAs: job.id } };

  const after = await checkoutAfter(claimed, spooled);
  const trespass = trespassOf(claimed, request, before, after);
  if (request.kind === 'agent' && result?.kind === 'agent') {
    if (needsFreshSession(request, result.exit)) {
      return { ...account, action: { kind: 'launch', request: { ...request, resume: undefined } } };
    }
    const changes = [...account.changes, request.delivers];
    const handle = handlerOf(claimed, request, 'results');
    const run = agentRun(request, result.exit, before, after);
    const action = trespass ?? (await handle(snapshotOf(claimed, changes), run));
    return recovering(claimed, { ...account, changes, action });
  }
  if (result?.kind === 'commands') {
    const handle = handlerOf(claimed, request, 'commandResults');
    const action = await handle(snapshotOf(claimed, account.changes), { ...result, before, after });
    return recovering(claimed, { ...account, action });
  }
  return { ...account, action: trespass ?? { kind: 'launch', request } };
}

async function checkoutAfter(claimed: ClaimedIssue, { request, before }: Spooled): Promise<Checkout> {
  const workspace = workspaceOf(claimed, request);
  if (workspace.branch) return claimed.git.checkout();
  return workspace.exists() ? workspace.inspect() : before;
}

/** Read-only roles must be able to run tests, so nothing stops them writing. They are checked afterwards instead. */
function trespassOf(claimed: ClaimedIssue, request: Request, before: Checkout, after: Checkout): Plan | undefined {
  if (request.kind !== 'agent' || request.role === 'developer') return undefined;
  const moved = after.head !== before.head;
  const touched = after.dirty.filter((path) => !before.dirty.includes(path));
  if (!moved && touched.length === 0) return undefined;
  const where = `The checkout is \`${workspaceOf(claimed, request).directory}\`, and was on \`${before.head}\`.`;
  return plan().park(`${request.role}_dirty`, [pathList(touched), where].filter(Boolean).join('\n\n'));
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
  const { message = '', failure, exitCode, stoppedBy, stderr, sessionId } = exit;
  // A CLI that had answered and then failed to exit was stopped by us, and its answer stands.
  const answered = !failure && message.trim() !== '' && (exitCode === 0 || stoppedBy !== undefined);
  return {
    outcome: answered ? 'answered' : stoppedBy === 'timeout' ? 'timeout' : 'failed',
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
