import { sameName } from '@org/github';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { WORKFLOW_TRANSITION_GUARD } from '../settings.ts';
import { workflowLabels } from '../snapshot/labels.ts';
import type { Expected } from '../snapshot/own-writes.ts';

/** Resolves where a plan leads, and holds the move against the declared transitions. */
export function destinationOf({ repo, reading, log }: ClaimedIssue, to: string | true): string {
  const from = reading.stage;
  const name = to === true ? from.next : to;
  if (name === undefined) throw new Error(`The stage "${from.name}" has no next stage to advance to.`);
  if (!repo.registry.stage(name).label) throw new Error(`The stage "${name}" has no label to move to.`);

  const guard = repo.settings.get(WORKFLOW_TRANSITION_GUARD);
  if (guard === 'off' || name === from.name || from.exits.has(name)) return name;
  const complaint = `The move from ${from.name} to ${name} is not a declared transition.`;
  if (guard === 'enforce') throw new Error(`${complaint} WORKFLOW_TRANSITION_GUARD=enforce refuses it.`);
  log.channel('state_machine').warn(complaint);
  return name;
}

/** Adds, then removes. Replacing the whole set could erase a `paused` that was added meanwhile. */
export async function relabel(claimed: ClaimedIssue, to: string): Promise<void> {
  const { repo, number, writes } = claimed;
  const stage = repo.registry.stage(to);
  const name = stage.label ?? '';
  const shows = (): Expected => ({ label: { name, at: repo.github.client.serverNow() } });
  const isTarget = (label: string): boolean => sameName(label, name);

  if (!claimed.reading.record.labels.some(isTarget)) {
    const labels = await writes.send(() => repo.github.addLabel(number, name), shows);
    // The answer shows a `paused` that the reading is too old to have.
    const others = labels.filter((label) => !repo.registry.stageOf(label));
    const known = workflowLabels(repo.registry, claimed.reading.record);
    claimed.amend({ record: { ...claimed.reading.record, labels: [...others, ...known, name] }, stage });
    claimed.emit({ event: 'stage_enter' });
    claimed.log.info(`Now ${to}.`);
  }

  const { record } = claimed.reading;
  const stale = workflowLabels(repo.registry, record).filter((label) => !isTarget(label));
  // If the answer to the adding was lost, the label that reads were expected to show is still the one being removed.
  if (stale.length > 0) writes.expect(shows());
  claimed.readAhead();
  for (const label of stale) await writes.send(() => repo.github.removeLabel(number, label));
  claimed.amend({ record: { ...record, labels: record.labels.filter((label) => !stale.includes(label)) }, stage });
}
