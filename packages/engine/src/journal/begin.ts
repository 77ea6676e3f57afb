import { applyChanges, MAX_BODY_LENGTH, type Change } from '@org/pinned-state';
import { cut } from '@org/prompts';
import { plan, type Plan } from '@org/registry';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { withPark } from '../parks.ts';
import { NOTHING, type Carried } from '../step.ts';
import { entryFor } from './journal.ts';

/** Kept free for what must always fit afterwards: a job, a push, comment ids and a park's notice. */
const RESERVE = 5000;
const PARK_RESERVE = 500;
const LONGEST_DETAIL = 16_000;
/** In a conversation, the notice is what was paid for. */
const LONGEST_ANSWER = 56_000;

/** Proves that the state has room for a plan from first to last, then pins it. */
export async function beginPlan(
  claimed: ClaimedIssue,
  decided: Plan,
  { changes, events }: Carried = NOTHING,
): Promise<void> {
  const fitted = fit(claimed, decided, changes);
  const { now, journal } = entryFor(claimed, fitted, changes);
  claimed.stage(now, journal ? events : [...events, ...fitted.steps.events]);
  if (journal) await claimed.commit();
}

/** A notice's prose is cut to fit. Anything else is refused whole, and the issue parks. */
function fit(claimed: ClaimedIssue, decided: Plan, carried: readonly Change[]): Plan {
  const { park, ifNoRoom = 'state_full' } = decided.terms;
  const after = roomLeft(claimed, decided, carried);
  // A plan that takes little may use the reserve: that is what it is kept for.
  const takesLittle = after >= PARK_RESERVE && roomLeft(claimed, plan(), carried) - after < RESERVE / 2;
  const isBarePark = park && decided.steps.effects.length + decided.terms.records.length === 0;
  const lacking = takesLittle || isBarePark ? 0 : RESERVE - after;
  if (lacking > 0) {
    const detail = `It needs ${lacking} more characters than the ${MAX_BODY_LENGTH} of the hidden state comment leave free.`;
    return fit(claimed, plan().park(ifNoRoom, detail), carried);
  }
  if (!park) return decided;

  const longest = claimed.reading.stage.traits.converses ? LONGEST_ANSWER : LONGEST_DETAIL;
  for (let length = longest; ; length = Math.floor(length / 2)) {
    const announced = withPark(claimed, decided, { ...park, detail: cut(park.detail, length) }, carried);
    if (length === 0 || roomLeft(claimed, announced, carried) >= PARK_RESERVE) return announced;
  }
}

/** The room at the plan's widest: while it is pinned, or once it has settled. */
function roomLeft(
  { rawState, stateComment }: ClaimedIssue,
  { steps, terms }: Plan,
  carried: readonly Change[],
): number {
  const recorded = applyChanges(rawState, [...carried, ...terms.records]);
  const settled = applyChanges(recorded, steps.changes);
  return Math.min(stateComment.room({ ...recorded, journal: steps }), stateComment.room(settled));
}
