import { randomUUID } from 'node:crypto';
import type { Worktree } from '@org/git-worktrees';
import { withoutCandidate } from '@org/delivery';
import { timestamp, type Change, type Checkout, type Plan } from '@org/registry';
import { show } from '../operator/card.ts';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { observe } from '../operator/events.ts';
import { snapshotOf } from '../snapshot/snapshot.ts';
import { parkOf } from '../state.ts';
import type { Carried } from '../step.ts';
import { budgetEvent } from './budget.ts';
import { executeAgent, executeCommands, programOf, rehearse, type Program } from './execute.ts';
import { noteHost, sessionsLeftBehind } from './returning-host.ts';
import { lockAgent } from './sessions.ts';
import { mayWrite, Spool, type AgentRequest, type Request, type Result } from './spool.ts';
import { assumedCost, runFields, usageOf } from './usage.ts';
import { prepareWorkspace, workspaceOf } from './workspace.ts';
import { WorktreeNotes } from './worktree-notes.ts';

/** A job to start. */
export interface Launch {
  readonly kind: 'launch';
  readonly request: Request;
  /** The id of a launch of this very request that was charged and never started. */
  readonly paidAs?: string;
  /** The checkout before an earlier run that this one carries on, whose commits count as its own. */
  readonly before?: Checkout;
}

/**
 * The only road to a process. The job is pinned and charged first, and its result goes to the spool, where the next
 * step of the pass finds it, in a fresh reading, just as a restart would. Gives a plan in place of the job if the worktree cannot be set up.
 */
export async function runJob(claimed: ClaimedIssue, launch: Launch, carried: Carried): Promise<Plan | undefined> {
  const { request, paidAs } = launch;
  const id = paidAs ?? randomUUID();
  const spool = new Spool(claimed.files);
  const workspace = workspaceOf(claimed, request);
  // Whatever can keep the job from starting comes before its charge.
  const execute = executorOf(claimed, request, id, workspace);
  const obstacle = await prepareWorkspace(claimed, request);
  if (obstacle) return obstacle;
  const inspect = (): Promise<Checkout> => (workspace.branch ? claimed.git.checkout() : workspace.inspect());
  const found = await inspect();
  const before = request.kind === 'agent' && mayWrite(request) ? (launch.before ?? found) : found;

  spool.write(id, { request, before, phase: 'prepared' });
  if (!paidAs) {
    claimed.stage(carried.changes, carried.events);
    claimed.stage([sessionsLeftBehind(claimed), pin(claimed, id, request)]);
    if (request.kind === 'agent') charge(claimed, request, id);
  }
  await claimed.commit();
  spool.keepOnly(id);
  noteHost(claimed);
  if (claimed.signal.aborted) return undefined;

  await claimed.confirmClaim();
  spool.write(id, { request, before, phase: 'running' });
  spool.write(id, { request, before, phase: 'stopped', result: await execute() });
  const asked = claimed.git.prefetch();
  // Noted now, since an ignored file that appears later is a person's.
  const noted = inspect().then(({ ignored }) =>
    new WorktreeNotes(claimed.repo, workspace).noteBuilt(found.ignored, ignored),
  );
  // Time has passed, and with it may have come a pause, a close or a comment.
  const steps = await Promise.allSettled([claimed.signal.aborted || claimed.read({ keepsGit: true }), noted, asked]);
  for (const step of steps) if (step.status === 'rejected') throw step.reason;
  return undefined;
}

/** The function gives `undefined` for a run that the shutdown cut short. */
function executorOf(
  claimed: ClaimedIssue,
  request: Request,
  id: string,
  workspace: Worktree,
): () => Promise<Result | undefined> {
  if (request.kind === 'commands') {
    return async () => {
      show(claimed, { status: 'running', why: 'commands are running', running: { since: timestamp(Date.now()) } });
      const steps = await executeCommands(claimed, request, id, workspace);
      return claimed.signal.aborted ? undefined : { kind: 'commands', steps };
    };
  }
  const program = programOf(claimed.repo, request.spec);
  if ('fix' in program) throw new Error(`${program.what} ${program.fix}`);
  rehearse(claimed, request, program, workspace);
  return () => runAgentOnce(claimed, request, program, id, workspace);
}

async function runAgentOnce(
  claimed: ClaimedIssue,
  request: AgentRequest,
  program: Program,
  id: string,
  workspace: Worktree,
): Promise<Result | undefined> {
  const { role, resume } = request;
  const { repo } = claimed;
  const { ledger } = repo;
  const { name } = program.backend;
  const log = claimed.log.channel('agents');
  log.info(`The ${role} (${name}) ${resume ? 'resumes' : 'starts'}.`);
  const budget = budgetEvent(snapshotOf(claimed), 'started', claimed.state.agent_runs_used ?? 0);
  claimed.emit({ ...budget, reservation_id: id, agent_role: role });
  claimed.emit({ event: 'agent_spawn', ...runFields(claimed.state, request), session_id: resume?.sessionId });

  const started = Date.now();
  const running = { role, backend: name, since: timestamp(started) };
  show(claimed, { status: 'running', why: `the ${role} is at work`, running });
  const watch = observe(repo, (observer) =>
    observer.watch({
      repo: repo.slug,
      issue: claimed.number,
      stage: request.stage,
      role,
      backend: program.backend,
      prompt: resume?.prompt ?? request.briefing,
      directory: workspace.directory,
      settings: repo.settings,
    }),
  );
  const onEvent = (event: unknown): void => observe(repo, () => watch?.event(event));
  const exit = await executeAgent(claimed, request, { ...program, onEvent }, id, workspace);
  const seconds = (Date.now() - started) / 1000;
  log.info(`The ${role} ended with status ${exit.exitCode} after ${seconds.toFixed(1)} s.`);
  const { event: record } = usageOf(claimed, request, exit, seconds);
  const findings = observe(repo, () => watch?.end(exit, record));
  ledger.spend((exit.usage?.costUsd ?? 0) + assumedCost(claimed, request, exit));
  if (exit.stoppedBy === 'shutdown' && (exit.failure || exit.message === undefined)) {
    // No result is collected for it, but what it used is on record.
    claimed.emit({ ...findings?.fields, ...record });
    return undefined;
  }

  const pause = ledger.noteRun(name, started, exit.failure ?? (exit.message ? 'answered' : undefined));
  if (pause?.isNews) log.warn(`${name} is paused until ${timestamp(pause.until)} (${pause.cause}).`);
  return { kind: 'agent', exit, seconds, pause, findings };
}

function pin({ state, repo: { host } }: ClaimedIssue, id: string, request: Request): Change {
  const runs = request.kind === 'commands' ? request.commands.length : 1;
  const expires = timestamp(Date.now() + (runs * request.timeoutSeconds + 60) * 1000);
  return { set: { job: { id, host, expires_at: expires, park: parkOf(state) }, work_host: host } };
}

function charge(claimed: ClaimedIssue, request: AgentRequest, id: string): void {
  const reserved = budgetEvent(snapshotOf(claimed), 'reserved', (claimed.state.agent_runs_used ?? 0) + 1);
  claimed.stage(
    [{ add: { agent_runs_used: 1 } }, lockAgent(request)],
    [{ ...reserved, reservation_id: id, agent_role: request.role }],
  );
  if (request.role !== 'developer') return;
  claimed.stage([{ set: { dev_stage: request.stage } }]);
  // A developer at work supersedes a commit that was still waiting to go out; its commits stay in the checkout.
  const { candidate } = claimed.state;
  if (candidate) claimed.stage(withoutCandidate(candidate).steps.changes);
}
