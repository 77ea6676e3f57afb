import { applyChanges, type Change } from '@org/pinned-state';
import { receiptMarker, sha256 } from '@org/prompts';
import type { Effect, Part, Plan } from '@org/registry';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { moveCheckout } from '../jobs/move-checkout.ts';
import { discardOnEnding } from '../maintenance/discard.ts';
import { readInbox } from '../snapshot/inbox.ts';
import { isHeld } from '../snapshot/labels.ts';
import { snapshotOf } from '../snapshot/snapshot.ts';
import { factAt, parkOf, typed, withFactAt, type Journal } from '../state.ts';
import { ensureChild, ensureTold, linkChildren } from './children.ts';
import { findPost, post } from './comment.ts';
import { ensurePullEdit } from './edit-pull.ts';
import type { Ensure, Setback } from './ensure.ts';
import { ensurePull } from './open-pull.ts';
import { ensurePush, standsOn } from './push.ts';
import { deleteRef, ensureRef } from './refs.ts';
import { destinationOf, relabel } from './relabel.ts';

/** What a plan comes to in the state. A plan with nothing to do on GitHub needs no journal. */
export interface Entry {
  readonly now: readonly Change[];
  readonly journal?: Journal;
}

export type Ending = { readonly kind: 'settled' | 'paused' } | ({ readonly kind: 'dropped' } & Setback);

/** Freezes a plan with the things it rests on. `carried` are changes that were assumed when it was decided. */
export function entryFor(claimed: ClaimedIssue, { steps, terms }: Plan, carried: readonly Change[]): Entry {
  const now = [...carried, ...terms.records];
  if (steps.effects.length === 0 && steps.to === undefined) return { now: [...now, ...steps.changes] };

  const { repo, reading } = claimed;
  const state = typed(applyChanges(claimed.rawState, now));
  const does = (kind: Effect['kind']): boolean => steps.effects.some((effect) => effect.kind === kind);
  const inbox = terms.head ? readInbox(repo, reading, state) : undefined;
  const { takesFeedback, needsApproval } = reading.stage.traits;
  const journal: Journal = {
    ...steps,
    // Not random, so that the same plan made twice from a lagging read has the same receipts.
    id: sha256(JSON.stringify([claimed.number, state.rev, steps.effects])).slice(0, 16),
    to: steps.to === undefined ? undefined : destinationOf(claimed, steps.to),
    holds: {
      stage: reading.stage.name,
      open: reading.record.open && !does('close'),
      pull_open: reading.pull?.record.open && !does('close_pull'),
      park: parkOf(state),
      head: terms.head,
      requirements: inbox?.requirements,
      input: takesFeedback && needsApproval ? inbox?.digest : undefined,
    },
  };
  return { now: [...now, { set: { journal } }], journal };
}

/** Carries out the pinned plan from wherever it stands. Its ending is staged, and rides the next commit. */
export async function finishJournal(claimed: ClaimedIssue, journal: Journal): Promise<Ending> {
  const savedIds = new Map<string, number>();
  const drop = (setback: Setback): Ending => {
    claimed.stage([{ unset: ['journal'] }]);
    claimed.droppedPlans++;
    return { kind: 'dropped', ...setback };
  };

  for (const [index, effect] of journal.effects.entries()) {
    const ensure = ensureOf(claimed, effect, receiptMarker(`${journal.id}-${index}`), savedIds);
    if (await ensure.landed()) continue;
    if (isHeld(claimed.reading.record)) return { kind: 'paused' };
    const broken = await brokenPremise(claimed, journal, effect);
    const isLastWrite = !journal.to && index === journal.effects.length - 1 && /comment|pull/.test(effect.kind);
    if (!broken && isLastWrite) claimed.readAhead();
    const setback = broken ?? (await ensure.act());
    if (setback) return drop(setback);
  }

  // Once the new label is on, the move has happened, and only the old label is left to remove.
  const setback = journal.to && journal.to !== claimed.reading.stage.name && (await brokenPremise(claimed, journal));
  if (setback) return drop(setback);
  if (journal.to) await relabel(claimed, journal.to);

  const events = journal.events.map((event) => ({ stage: journal.holds.stage, ...event }));
  claimed.stage([...journal.changes, { unset: ['journal'] }], events);
  for (const [path, id] of savedIds) claimed.stage([{ set: withFactAt(claimed.rawState, path, id) }]);
  // A pull request that the plan has let go of must not end the issue in the next step.
  if (claimed.state.pr_number === undefined) claimed.amend({ pull: undefined });
  return { kind: 'settled' };
}

function ensureOf(claimed: ClaimedIssue, effect: Effect, ownReceipt: string, savedIds: Map<string, number>): Ensure {
  switch (effect.kind) {
    case 'comment': {
      const { on, receipt = ownReceipt, saveIdAs } = effect;
      const record = ({ id }: { id: number }): void => {
        claimed.stage([{ merge: { orchestrator_comment_ids: [id] } }]);
        if (saveIdAs) savedIds.set(saveIdAs, id);
      };
      return {
        landed() {
          const found = findPost(claimed, { on, receipt });
          if (found) record(found);
          return found !== undefined;
        },
        act: async () => record(await post(claimed, { on, receipt, text: textOf(claimed, effect.body) })),
      };
    }
    case 'push':
      return ensurePush(claimed, effect);
    case 'move_checkout':
      return {
        landed: async () => (await claimed.git.checkout()).head === effect.to,
        act: async () =>
          standsOn(await claimed.git.checkout(), { sha: effect.from })
            ? moveCheckout(claimed, effect.from, effect.to)
            : { why: 'the checkout has changed' },
      };
    case 'open_pull':
      return ensurePull(claimed, effect);
    case 'close':
      return {
        landed: () => !claimed.reading.record.open,
        async act() {
          const record = await claimed.writes.send(() => claimed.repo.github.close(claimed.number, effect.reason));
          claimed.amend({ record });
        },
      };
    case 'edit_pull':
      return ensurePullEdit(claimed, { title: effect.title, body: textOf(claimed, effect.body) }, effect.onlyIf);
    case 'close_pull':
      return ensurePullEdit(claimed, { state: 'closed' });
    case 'create_child':
      return ensureChild(claimed, effect);
    case 'tell':
      return ensureTold(claimed, effect.issue, textOf(claimed, effect.body), effect.receipt);
    case 'save_ref':
      return ensureRef(claimed, effect);
    case 'link_children':
      return repeatable(() => linkChildren(claimed));
    case 'delete_ref':
      return repeatable(() => deleteRef(claimed, effect));
    case 'discard_branch':
      return repeatable(() => discardOnEnding(claimed, effect.keptAs));
  }
}

/** For an effect that finds out for itself what is left to do. */
function repeatable(act: Ensure['act']): Ensure {
  return { landed: () => false, act };
}

async function brokenPremise(claimed: ClaimedIssue, journal: Journal, next?: Effect): Promise<Setback | undefined> {
  const { repo, reading, state } = claimed;
  const { stage, open, pull_open: pullOpen, park, head, requirements, input } = journal.holds;
  if (open && state.awaiting_human && parkOf(state) !== park) return { why: 'somebody else parked the issue' };
  if (open && !reading.record.open) return { why: 'the issue was closed' };
  if (next?.kind === 'create_child' && (await wasClosedSince(claimed, next.closings)))
    return { why: 'the issue was closed and reopened' };
  if (pullOpen && reading.pull?.record.open === false) return { why: 'the pull request has ended' };
  if (reading.stage.name !== stage && reading.stage.name !== journal.to) return { why: 'the label was changed' };
  if (requirements && readInbox(repo, reading, state).requirements !== requirements) {
    return { why: 'the requirements have changed' };
  }
  // A plan that has begun is finished first.
  if (input && next && next === journal.effects[0] && readInbox(repo, reading, state).digest !== input)
    return { why: 'there is new feedback' };
  // A push has its lease instead, and is what puts the head there.
  if (head && next?.kind !== 'push' && (await claimed.git.remote()).head !== head)
    return { why: 'the branch has moved' };
  return undefined;
}

async function wasClosedSince(claimed: ClaimedIssue, closings: number | undefined): Promise<boolean> {
  return closings !== undefined && (await snapshotOf(claimed).closings()) > closings;
}

function textOf({ rawState }: ClaimedIssue, parts: readonly Part[]): string {
  const spell = (part: Part): string => {
    const value = typeof part === 'string' ? part : factAt(rawState, part.fact);
    if (typeof value === 'string' || typeof value === 'number') return String(value);
    throw new Error(`A comment refers to ${JSON.stringify(part)}, which the state does not hold.`);
  };
  return parts.map(spell).join('');
}
