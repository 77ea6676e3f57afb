import { wait, type Wait } from '@org/registry';
import type { ClaimedIssue } from './claimed-issue.ts';
import { announceDamage } from './damage.ts';
import { announceUnknownStage, unknownStageOf } from './plugins/unknown-stage.ts';
import { isHeld } from './snapshot/labels.ts';
import { labelCounts } from './trust/outsiders.ts';

/** A reason to decide nothing about an issue, and to leave its state alone. */
export interface Obstacle extends Wait {
  /** Tells people, once. */
  readonly announce?: () => Promise<void>;
}

export const NOT_VOUCHED_FOR: Obstacle = {
  ...wait('nobody on the allowlist has filed it or given it a workflow label'),
  moves: 'Have somebody on the allowlist label it `workflow:decomposing`.',
};

/** What keeps a pass from beginning. */
export async function obstacleTo(claimed: ClaimedIssue): Promise<Obstacle | undefined> {
  return (
    held(claimed) ?? ((await labelCounts(claimed)) ? (unknownStage(claimed) ?? damaged(claimed)) : NOT_VOUCHED_FOR)
  );
}

/** What a later reading can bring up in the middle of a pass. */
export function interruptionOf(claimed: ClaimedIssue): Obstacle | undefined {
  return held(claimed) ?? damaged(claimed);
}

function held({ reading }: ClaimedIssue): Obstacle | undefined {
  if (!isHeld(reading.record)) return undefined;
  return { ...wait('it is held'), moves: 'Remove its `paused` or `backlog` label.' };
}

function unknownStage(claimed: ClaimedIssue): Obstacle | undefined {
  const { repo, reading, state } = claimed;
  const label = reading.record.open && unknownStageOf(repo, reading.record, state);
  if (!label) return undefined;
  return {
    ...wait(`no loaded plugin has the stage ${label}`),
    onPerson: true,
    moves: 'Load its plugin, or swap the label.',
    announce: () => announceUnknownStage(claimed, label),
  };
}

function damaged(claimed: ClaimedIssue): Obstacle | undefined {
  const { damage, reading } = claimed;
  if (!damage) return undefined;
  const hasEnded = !reading.record.open || reading.stage.traits.terminal;
  return {
    ...wait('its state cannot be read'),
    moves: 'Repair the hidden state comment.',
    announce: hasEnded ? undefined : () => announceDamage(claimed, damage),
  };
}
