import { requestChanges, RETRYABLE } from '@org/delivery';
import { fact, pass, plan, timestamp, wait } from '@org/registry';
import type { CheckResult, FactsOf, Issue, Park, Pass, Plan, Wait } from '@org/registry';
import * as v from 'valibot';
import { findingsOf, namesOf } from './findings.ts';
import { CI_FEEDBACK, CI_GRACE_SECONDS, CI_TIMEOUT, MAX_CI_ROUNDS } from './settings.ts';
import { keyOf, standingOf, type Standing } from './standing.ts';

const LONGEST_NAP_MS = 60_000;
const SHORTEST_NAP_MS = 500;

export const ciFacts = {
  ci_round: fact.count,
  /** The failures that the ping named as the base's too. They stay excused when the base is mended. */
  ci_excused: v.array(fact.text),
  /** Rounds for checks that failed after a ping. A ping does not reset these, or they would never run out. */
  ci_late_round: fact.count,
  /** When the wait began, if that was not at our own push. */
  ci_wait: v.object({ sha: fact.sha, since: fact.time }),
};

type CiFacts = FactsOf<typeof ciFacts>;

function healsWhen(holds: (standing: Standing) => boolean): Park['heals'] {
  return async (issue) => {
    if (!issue.setting(CI_FEEDBACK)) return true;
    const standing = await standingOf(issue);
    return standing !== 'forbidden' && holds(standing);
  };
}

export const ciParks: Readonly<Record<string, Park>> = {
  ci_failed: {
    ...RETRYABLE,
    summary: 'CI still fails, and the developer has had all its rounds.',
    heals: healsWhen(({ failed }) => failed.length === 0),
  },
  ci_timeout: {
    ...RETRYABLE,
    summary: 'CI has not finished in time.',
    heals: healsWhen(({ failed, pending, absent }) => failed.length > 0 || (pending.length === 0 && !absent)),
  },
  ci_unreadable: {
    summary: 'The token may not read CI, so there is no telling whether it passed.',
    remedy: 'Give it read access to Actions (or Checks) and to Commit statuses, or set `CI_FEEDBACK=off`.',
    endsOn: ['reply', 'continue'],
    heals: healsWhen(() => true),
  },
};

/** Lets the ping out only for a head whose checks have passed. A failure outranks whatever is still running. */
export async function gateOnCi(issue: Issue): Promise<Wait | Plan | Pass> {
  if (!issue.setting(CI_FEEDBACK)) return pass();
  const standing = await standingOf(issue);
  if (standing === 'forbidden') return plan().park('ci_unreadable');
  if (standing.failed.length > 0) return handOver(issue, standing, 'ci_round');

  const { inherited, pending, absent, sparse } = standing;
  const held = pending.length > 0 || absent || sparse ? holdFor(issue, standing) : undefined;
  const notes = inherited.length > 0 ? [`Failing here, and on the base branch too: ${namesOf(inherited)}.`] : [];
  return (
    held ??
    pass({
      notes,
      changes: [{ unset: ['ci_round', 'ci_wait'], set: { ci_excused: inherited.map(keyOf) } }],
    })
  );
}

/** A check can first show up, and fail, after the ping has gone out. */
export async function watchCi(issue: Issue): Promise<Plan | undefined> {
  const { head } = await issue.git.remote();
  const checks = head && issue.setting(CI_FEEDBACK) ? await issue.ci.checks(head) : [];
  const { ci_excused: excused = [] } = issue.state as CiFacts;
  // State that was saved before workflows were told apart has bare names.
  const isNews = (check: CheckResult): boolean =>
    check.state === 'failed' && !excused.includes(keyOf(check)) && !excused.includes(check.name);
  if (checks === 'forbidden' || !checks.some(isNews)) return undefined;
  const standing = await standingOf(issue);
  if (standing === 'forbidden') return undefined;
  const failed = standing.failed.filter(isNews);
  return failed.length > 0 ? handOver(issue, { ...standing, failed }, 'ci_late_round') : undefined;
}

async function handOver(
  issue: Issue,
  { head, failed }: Standing,
  counter: 'ci_round' | 'ci_late_round',
): Promise<Plan> {
  const number = ((issue.state as CiFacts)[counter] ?? 0) + 1;
  const of = issue.setting(MAX_CI_ROUNDS);
  const findings = await findingsOf(issue, failed);
  if (number > of && !wasContinued(issue, 'ci_failed')) return plan().park('ci_failed', findings);
  const counted = plan()
    .about(head)
    .set<CiFacts>({ [counter]: number })
    .ifNoRoom('ci_failed');
  return requestChanges(issue, { by: 'CI', findings, round: { number, of: Math.max(of, number) } }, counted);
}

function holdFor(issue: Issue, { head, pending, absent }: Standing): Wait | Plan | undefined {
  const { now, state } = issue;
  const { ci_wait: noted } = state as CiFacts;
  const pushedAt = state.implementing_published_sha === head ? state.implementing_published_at : undefined;
  const since = noted?.sha === head ? noted.since : pushedAt;
  if (!since || wasContinued(issue, 'ci_timeout'))
    return plan().set<CiFacts>({ ci_wait: { sha: head, since: timestamp(now) } });

  const waited = Math.max(0, now - Date.parse(since));
  const isOwed = pending.length > 0 || absent;
  const left = issue.setting(isOwed ? CI_TIMEOUT : CI_GRACE_SECONDS) * 1000 - waited;
  // No feed shows a check, so they are asked for on a timer that slows down with the wait.
  if (left > 0)
    return wait('CI has not finished', now + Math.min(left, LONGEST_NAP_MS, Math.max(SHORTEST_NAP_MS, waited / 5)));
  if (!isOwed) return undefined;
  return plan().park(
    'ci_timeout',
    absent ? 'The base branch has checks, and none has started here.' : `Waiting for ${namesOf(pending)}.`,
  );
}

function wasContinued({ resumed }: Issue, reason: string): boolean {
  return resumed?.by === 'continue' && resumed.park.reason === reason;
}
