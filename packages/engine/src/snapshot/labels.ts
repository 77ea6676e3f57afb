import { sameName, type IssueEvent, type IssueRecord } from '@org/github';
import { CONTROL_LABELS, type PlacedStage, type Registry } from '@org/registry';

export function isHeld({ labels }: IssueRecord): boolean {
  return labels.some((label) => CONTROL_LABELS.some(({ name }) => sameName(name, label)));
}

export function workflowLabels(registry: Registry, { labels }: IssueRecord): string[] {
  return labels.filter((label) => registry.stageOf(label));
}

export function lastEventOf(label: string, events: readonly IssueEvent[]): IssueEvent | undefined {
  return events.findLast((event) => sameName(event.label ?? '', label));
}

/** Of several workflow labels, the one applied last wins. */
export function stageAmong(registry: Registry, labels: readonly string[], events: readonly IssueEvent[]): PlacedStage {
  const appliedAt = (label: string): number => {
    const last = lastEventOf(label, events);
    // A label whose event has not shown up yet is the newest of all.
    return last?.event === 'labeled' ? events.indexOf(last) : events.length;
  };
  const stage = registry.stageOf(labels.toSorted((a, b) => appliedAt(a) - appliedAt(b)).at(-1) ?? null);
  if (!stage) throw new Error('No plugin declares a stage for unlabelled issues.');
  return stage;
}

/** A prefixed label as chipping-orchestrator's older builds spelt it. */
export function bareSpelling(label: string | null): string | undefined {
  return /^workflow:(.+)/.exec(label ?? '')?.[1];
}
