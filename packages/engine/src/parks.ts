import { applyChanges, type Change } from '@org/pinned-state';
import { timestamp, wait, type NamedPark, type Park, type Plan, type Resumption, type Wait } from '@org/registry';
import type { ClaimedIssue } from './claimed-issue.ts';
import type { Repository } from './repository.ts';
import { POLL_INTERVAL } from './settings.ts';
import { mentionsOf, type Snapshot } from './snapshot/snapshot.ts';
import { typed } from './state.ts';
import type { Step } from './step.ts';

const LONGEST_RETRY_DELAY_MS = 30 * 60_000;
const RECOVERY_MARKER = '<!--orchestrator-recovery-followup-->';

export const UNPARK: Change = { set: { awaiting_human: false, park_reason: null }, unset: ['park'] };

/** The parks that the engine itself takes. */
export const engineParks: Readonly<Record<string, Park>> = {
  state_full: {
    summary: "The next step does not fit in this issue's state.",
    endsOn: ['reply', 'continue'],
  },
  pull_request_failed: {
    summary: 'GitHub refused to open the pull request.',
    endsOn: ['reply', 'continue'],
    replyTo: 'developer',
    retries: 3,
  },
  decomposer_dirty: {
    summary: 'The decomposer changed its checkout, which it may only read, so its answer was not used.',
    endsOn: 'reply',
    replyTo: 'decomposer',
  },
  reviewer_dirty: {
    summary: 'The reviewer changed the checkout, which it may only read, so its verdict was not used.',
    remedy: 'Put the checkout back as it was. If tests leave these files behind, have git ignore them.',
    endsOn: ['reply', 'continue'],
    replyTo: 'reviewer',
  },
};

export function endsOn(park: Park, ending: 'reply' | 'continue'): boolean {
  return [park.endsOn].flat().includes(ending);
}

/** Adds the notice and the state of a park to a plan. A park that already stands is not announced again. */
export function withPark(
  claimed: ClaimedIssue,
  decided: Plan,
  { reason, detail }: { reason: string; detail: string },
  carried: readonly Change[],
): Plan {
  const { repo, reading } = claimed;
  const park = repo.registry.parks.get(reason);
  if (!park) throw new Error(`No plugin declares the park "${reason}".`);
  const state = typed(applyChanges(claimed.rawState, carried));
  if (state.awaiting_human && state.park_reason === reason) return decided;

  const opening = `:raising_hand: ${mentionsOf(repo)} ${park.summary ?? 'This issue needs a decision.'}`;
  const notice = [opening, detail, waysOut(repo, { ...park, reason }), `<sub>Parked as \`${reason}\`.</sub>`];
  const record = { stage: reading.stage.name, at: timestamp(repo.github.client.serverNow()), retries: 0 };
  return decided
    .comment(notice.filter(Boolean).join('\n\n'), { saveIdAs: 'park.notice_id' })
    .change({ set: { awaiting_human: true, park_reason: reason, park: record } })
    .emit('park_awaiting_human', { reason, pr_number: state.pr_number, review_round: state.review_round });
}

/** What a person can do about a park, with each command ready to copy. */
export function waysOut({ registry }: Pick<Repository, 'registry'>, park: NamedPark): string {
  const commands = [...registry.commands.values()].filter((command) => command.park === park.reason);
  const ways = [
    ...(endsOn(park, 'reply') ? [park.replyTo ? `reply here for the ${park.replyTo}` : 'reply here'] : []),
    ...(endsOn(park, 'continue') ? ['comment `/orchestrator continue` to try again'] : []),
    ...commands.map(({ word, example }) => `comment \`/orchestrator ${word} ${example}\``),
  ];
  const byItself = park.heals
    ? 'Work resumes by itself once this is put right.'
    : park.retries && 'It is also retried by itself.';
  return [park.remedy, ways.length > 0 && `To go on, ${ways.join(', or ')}.`, byItself].filter(Boolean).join(' ');
}

/** Whether a standing park ends now without a command, and if not, when to look again. */
export async function resumption(repo: Repository, issue: Snapshot, park: NamedPark): Promise<Resumption | Wait> {
  if (endsOn(park, 'reply') && (issue.inbox.unread.length > 0 || issue.inbox.edited)) return { park, by: 'reply' };
  if (await park.heals?.(issue)) return { park, by: 'healing' };

  const why = `parked as ${park.reason}`;
  const intervalMs = repo.settings.get(POLL_INTERVAL) * 1000;
  const record = issue.state.park;
  if (!record || record.retries >= (park.retries ?? 0)) {
    // A probe looks at things that no feed shows, so it runs on a timer: often at first, then more and more rarely.
    const age = issue.now - Date.parse(record?.at ?? '') || 0;
    return wait(why, park.heals && issue.now + Math.min(Math.max(intervalMs, age / 4), LONGEST_RETRY_DELAY_MS));
  }
  const due = Date.parse(record.at) + Math.min(intervalMs * 2 ** record.retries, LONGEST_RETRY_DELAY_MS);
  return issue.now >= due ? { park, by: 'retry' } : wait(why, due);
}

/** A person's answer lifts a park at once. A quiet retry leaves it standing until the retry has worked. */
export function changesOnResuming({ by }: Resumption, issue: Snapshot): Change[] {
  const { park } = issue.state;
  if (by === 'reply' || by === 'continue') return [UNPARK];
  return park ? [{ set: { park: { ...park, at: timestamp(issue.now), retries: park.retries + 1 } } }] : [];
}

/** A plan that does not park, made while a park stands, is that park's recovery: it says so once, and lifts it. */
export function recovering(claimed: ClaimedIssue, step: Step): Step {
  const { action } = step;
  const { awaiting_human: parked, park_reason: reason } = typed(applyChanges(claimed.rawState, step.changes));
  if (!parked || action.kind !== 'plan' || action.terms.park) return step;
  const note = `:arrows_counterclockwise: \`${reason}\` cleared up by itself. Nothing is needed from you.`;
  return { ...step, action: action.comment(`${note}\n\n${RECOVERY_MARKER}`).change(UNPARK) };
}
