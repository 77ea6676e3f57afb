import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { withoutCandidate } from '@org/delivery';
import { timestamp, type Change, type WorkflowEvent } from '@org/registry';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { snapshotOf } from '../snapshot/snapshot.ts';
import { budgetEvent } from './budget.ts';
import { executeAgent, executeCommands, programOf, type Program } from './execute.ts';
import { lockAgent } from './sessions.ts';
import { Spool, type AgentRequest, type Request, type Result } from './spool.ts';
import { runFields } from './usage.ts';
import { prepareWorkspace, workspaceOf } from './workspace.ts';

/** A job to start. `paidAs` is the id of a launch of this very request that was charged and never started. */
export interface Launch {
  readonly kind: 'launch';
  readonly request: Request;
  readonly paidAs?: string;
}

/**
 * The only road to a process. The job is pinned and charged first, and its result goes to the spool, where the next
 * step of the pass finds it just as a restart would.
 */
export async function runJob(
  claimed: ClaimedIssue,
  { request, paidAs }: Launch,
  carried: { readonly changes: readonly Change[]; readonly events: readonly WorkflowEvent[] },
  signal: AbortSignal,
): Promise<void> {
  const id = paidAs ?? randomUUID();
  const spool = new Spool(claimed.files);
  const workspace = workspaceOf(claimed, request);
  // Whatever can keep the job from starting comes before its charge.
  const execute = executorOf(claimed, request, { tag: id, signal });
  await prepareWorkspace(claimed, request);
  const before = await workspace.inspect();

  spool.write(id, { request, before, phase: 'prepared' });
  if (!paidAs) claimed.stage([...carried.changes, pin(id, request)], carried.events);
  if (request.kind === 'agent' && !paidAs) charge(claimed, request, id);
  await claimed.commit();
  spool.keepOnly(id);
  if (signal.aborted) return;

  spool.write(id, { request, before, phase: 'running' });
  spool.write(id, { request, before, phase: 'stopped', result: await execute() });
}

/** The function gives `undefined` for a run that the shutdown cut short. */
function executorOf(
  claimed: ClaimedIssue,
  request: Request,
  control: { tag: string; signal: AbortSignal },
): () => Promise<Result | undefined> {
  if (request.kind === 'commands') {
    return async () => {
      const steps = await executeCommands(claimed, request, control);
      return control.signal.aborted ? undefined : { kind: 'commands', steps };
    };
  }
  const program = programOf(claimed.repo, request.spec);
  if ('fix' in program) throw new Error(`${program.what} ${program.fix}`);
  return () => runAgentOnce(claimed, request, program, control);
}

async function runAgentOnce(
  claimed: ClaimedIssue,
  request: AgentRequest,
  program: Program,
  control: { tag: string; signal: AbortSignal },
): Promise<Result | undefined> {
  const { role, resume } = request;
  const log = claimed.log.channel('agents');
  log.info(`The ${role} (${program.backend.name}) ${resume ? 'resumes' : 'starts'}.`);
  claimed.emit({ event: 'agent_spawn', ...runFields(claimed.state, request), session_id: resume?.sessionId });
  const started = Date.now();
  const exit = await executeAgent(claimed, request, program, control);
  const seconds = (Date.now() - started) / 1000;
  log.info(`The ${role} ended with status ${exit.exitCode} after ${seconds.toFixed(1)} s.`);
  const finished = exit.exitCode === 0 && exit.message !== undefined;
  return exit.stoppedBy === 'shutdown' && !finished ? undefined : { kind: 'agent', exit, seconds };
}

function pin(id: string, request: Request): Change {
  const runs = request.kind === 'commands' ? request.commands.length : 1;
  const expires = timestamp(Date.now() + (runs * request.timeoutSeconds + 60) * 1000);
  return { set: { job: { id, host: hostname(), expires_at: expires } } };
}

function charge(claimed: ClaimedIssue, request: AgentRequest, id: string): void {
  const reserved = budgetEvent(snapshotOf(claimed), 'reserved', (claimed.state.agent_runs_used ?? 0) + 1);
  claimed.stage(
    [{ add: { agent_runs_used: 1 } }, lockAgent(request)],
    [{ ...reserved, reservation_id: id, agent_role: request.role }],
  );
  // A developer at work supersedes a commit that was still waiting to go out; its commits stay in the checkout.
  const { candidate } = claimed.state;
  if (request.role === 'developer' && candidate) claimed.stage(withoutCandidate(candidate).steps.changes);
}
