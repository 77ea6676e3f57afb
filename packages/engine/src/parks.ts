import { applyChanges, type Change } from '@org/pinned-state';
import { marker, paragraphs } from '@org/prompts';
import {
  parksEndedBy,
  plan,
  timestamp,
  wait,
  type ParkTerms,
  type NamedPark,
  type Park,
  type Plan,
  type Resumption,
  type Wait,
} from '@org/registry';
import type { ClaimedIssue } from './claimed-issue.ts';
import { Spool } from './jobs/spool.ts';
import type { Repository } from './repository.ts';
import { POLL_INTERVAL } from './settings.ts';
import { readInbox } from './snapshot/inbox.ts';
import { mentionsOf, type Snapshot } from './snapshot/snapshot.ts';
import { parkOf, typed } from './state.ts';
import type { Step } from './step.ts';

const LONGEST_DELAY_MS = 30 * 60_000;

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
  child_create_failed: { summary: 'GitHub refused to open a child issue.', endsOn: ['reply', 'continue'] },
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
export function withPark(claimed: ClaimedIssue, decided: Plan, terms: ParkTerms, carried: readonly Change[]): Plan {
  const { repo, reading } = claimed;
  const { reason, detail, until, silent } = terms;
  const park = repo.registry.parks.get(reason);
  if (!park) throw new Error(`No plugin declares the park "${reason}".`);
  const state = typed(applyChanges(claimed.rawState, carried));
  if (parkOf(state) === reason) return decided;

  const call = park.quiet ? ':hourglass:' : `:raising_hand: ${mentionsOf(repo)}`;
  const opening = `${call} ${park.summary ?? 'This issue needs a decision.'}`;
  const notice = paragraphs(opening, detail, waysOut(repo, { ...park, reason }), `<sub>Parked as \`${reason}\`.</sub>`);
  const record = {
    stage: reading.stage.name,
    at: timestamp(repo.github.client.serverNow()),
    // Tries that the job runner has made already are not made again.
    retries: state.transient_failures?.count ?? 0,
    until: until === undefined ? undefined : timestamp(until + 999),
  };
  // After a run, what arrived meanwhile is news. Any other park was decided with all the input in view.
  const afterwards = typed(applyChanges(claimed.rawState, [...carried, ...decided.steps.changes]));
  const inbox = claimed.state.job ? undefined : readInbox(repo, reading, afterwards);
  return (silent ? decided : decided.comment(notice, { saveIdAs: 'park.notice_id' }))
    .change({ set: { awaiting_human: true, park_reason: reason, park: record }, unset: ['transient_failures'] })
    .change(inbox?.hasNews ? { set: { tried_input: inbox.digest } } : {})
    .emit('park_awaiting_human', { reason, pr_number: state.pr_number, ...runBehind(claimed) });
}

/** The run whose result is being dealt with, if there is one. */
function runBehind({ state, files }: ClaimedIssue): Record<string, unknown> {
  const run = state.job && new Spool(files).finishedRun(state.job.id);
  if (!run) return {};
  const { request, result } = run;
  return { agent_role: request.role, session_id: result.exit.sessionId, exit_code: result.exit.exitCode };
}

/** What a person can do about a park, with each command ready to copy. */
export function waysOut({ registry }: Pick<Repository, 'registry'>, park: NamedPark): string {
  const commands = [...registry.commands.values()].filter((command) => parksEndedBy(command).includes(park.reason));
  const ways = [
    ...(endsOn(park, 'reply') ? [park.replyTo ? `reply here for the ${park.replyTo}` : 'reply here'] : []),
    ...(endsOn(park, 'continue') ? ['comment `/orchestrator continue` to try again'] : []),
    ...commands.map(({ word, example }) => `comment \`/orchestrator ${word} ${example}\``),
  ];
  const byItself = park.heals
    ? (park.byItself ?? 'Work resumes by itself once this is put right.')
    : park.retries && 'It is also retried by itself.';
  return [park.remedy, ways.length > 0 && `To go on, ${ways.join(', or ')}.`, byItself].filter(Boolean).join(' ');
}

/** Whether a standing park ends now without a command, and if not, when to look again. */
export async function resumption(issue: Snapshot, park: NamedPark): Promise<Resumption | Wait> {
  const { inbox, state, now } = issue;
  if (endsOn(park, 'reply') && inbox.hasNews) return { park, by: 'reply' };
  if (await park.heals?.(issue)) return { park, by: 'healing' };

  const { at = '', retries = Infinity, until } = state.park ?? {};
  const intervalMs = issue.setting(POLL_INTERVAL) * 1000;
  const backoff = retries < (park.retries ?? 0) ? Math.min(intervalMs * 2 ** retries, LONGEST_DELAY_MS) : Infinity;
  const retryAt = until ? Date.parse(until) : (Date.parse(at) || 0) + backoff;
  if (now >= retryAt) return { park, by: 'retry' };

  // A probe looks at things that no feed shows, so it runs on a timer: often at first, then more and more rarely.
  const age = now - Date.parse(at) || 0;
  const probeAt = park.heals ? now + Math.min(Math.max(intervalMs, age / 4), LONGEST_DELAY_MS) : Infinity;
  const next = Math.min(retryAt, probeAt);
  return wait(`parked as ${park.reason}`, Number.isFinite(next) ? next : undefined);
}

/** Lifts a park, and keeps what ended it in the state until it has been acted on, so that a crash loses no answer. */
export function lifting({ stage, state, inbox }: Snapshot, { park, by }: Resumption): Plan {
  const { reason, beforeRun } = park;
  if (by === 'healing' && state.park?.notice_id) return followUp(plan(), reason);
  let lifted = plan().change(UNPARK, by === 'reply' ? { set: { tried_input: inbox.digest } } : {});
  if (reason === 'retry_cap') lifted = lifted.emit('retry_cap', { phase: 'continued' });
  if (beforeRun) return by === 'continue' ? lifted.change({ set: { waived_limit: reason } }) : lifted;
  return by === 'reply' || by === 'continue'
    ? lifted.change({ set: { resuming: { reason, by, stage: stage.name, notice_id: state.park?.notice_id } } })
    : lifted;
}

/** A quiet retry leaves the park standing until it has worked. */
export function retrying({ state, now }: Snapshot): Change {
  const { park } = state;
  return park ? { set: { park: { ...park, at: timestamp(now), retries: park.retries + 1 } } } : {};
}

/** A plan that does not park, made while a park stands, is that park's recovery: it says so once, and lifts it. */
export function recovering(claimed: ClaimedIssue, step: Step): Step {
  const { action } = step;
  const reason = parkOf(typed(applyChanges(claimed.rawState, step.changes)));
  return reason && action.kind === 'plan' && !action.terms.park ? { ...step, action: followUp(action, reason) } : step;
}

function followUp(decided: Plan, reason: string): Plan {
  const note = `:arrows_counterclockwise: \`${reason}\` cleared up by itself. Nothing is needed from you.`;
  return decided.comment(paragraphs(note, marker('recovery-followup'))).change(UNPARK);
}
