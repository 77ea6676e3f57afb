import { parseSpec } from '@org/agents';
import { codeBlock, paragraphs } from '@org/prompts';
import { plan, timestamp, wait, type Issue, type Park, type Plan, type Wait } from '@org/registry';
import { POLL_INTERVAL } from '../settings.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { EngineFacts } from '../state.ts';
import type { Pause } from './host-ledger.ts';
import type { AgentRequest, AgentResult } from './spool.ts';

const TRANSIENT_TRIES = 3;

function pauseBehind(issue: Issue): Pause | undefined {
  const { ledger, state } = issue as Snapshot;
  return ledger.pauseOf(state.refused_by ?? '');
}

const USAGE_LIMIT: Park = {
  endsOn: 'continue',
  quiet: true,
  beforeRun: true,
  heals: (issue) => (pauseBehind(issue)?.until ?? 0) <= Date.now(),
};

export const refusalParks: Readonly<Record<string, Park>> = {
  agent_usage_limit: { ...USAGE_LIMIT, summary: "The agent's account has reached its usage limit." },
  reviewer_usage_limit: { ...USAGE_LIMIT, summary: "The reviewer's account has reached its usage limit." },
  agent_login_failed: {
    summary: "The agent's provider refuses its login or its billing, so no issue can use it.",
    remedy: 'Log the CLI in again, or see to the account. A new key in the environment needs a restart of the daemon.',
    endsOn: 'continue',
    beforeRun: true,
    heals: (issue) => pauseBehind(issue) === undefined,
  },
};

/** What follows a run that the provider refused. The stage never hears of it, and what it carried stays unread. */
export function afterRefusal(
  issue: Snapshot,
  { role, spec }: AgentRequest,
  { exit, pause }: AgentResult,
): Plan | undefined {
  if (pause) {
    const { backend } = parseSpec(spec);
    const until = onServerClock(issue, pause.until);
    const said = codeBlock(exit.failure?.message ?? '');
    const noted = plan().set<EngineFacts>({ refused_by: backend });
    if (pause.cause !== 'usage_limit') return noted.park('agent_login_failed', said, { until, silent: !pause.isNews });
    const detail = paragraphs(said, `\`${backend}\` is paused for all issues until ${timestamp(pause.until)}.`);
    return noted.park(role === 'reviewer' ? 'reviewer_usage_limit' : 'agent_usage_limit', detail, { until });
  }
  const count = (issue.state.transient_failures?.count ?? 0) + 1;
  if (exit.failure?.class !== 'transient' || count >= TRANSIENT_TRIES) return undefined;
  const retryAt = timestamp(issue.now + issue.setting(POLL_INTERVAL) * 1000 * 3 ** count);
  return plan().set<EngineFacts>({ transient_failures: { count, retry_at: retryAt } });
}

/** Holds a run back while its backend is paused, or is being given time to recover. */
export function backendWait(issue: Snapshot, { spec }: AgentRequest): Wait | undefined {
  const { state, ledger, now } = issue;
  const { backend } = parseSpec(spec);
  const retryAt = Date.parse(state.transient_failures?.retry_at ?? '');
  if (retryAt > now) return { ...wait(`${backend} has just failed`, retryAt), brief: true };

  const until = onServerClock(issue, ledger.pauseOf(backend)?.until ?? 0);
  if (until <= now || (state.waived_limit ?? '') in refusalParks) return undefined;
  // Another issue's run may end the pause early.
  return wait(`${backend} is paused`, Math.min(until, now + issue.setting(POLL_INTERVAL) * 6000));
}

function onServerClock({ now }: Snapshot, time: number): number {
  return time + now - Date.now();
}
