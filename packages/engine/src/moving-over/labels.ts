import { sameName, type IssueRecord } from '@org/github';
import type { PlacedStage } from '@org/registry';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { relabel } from '../journal/relabel.ts';
import type { Repository } from '../repository.ts';
import { bareSpelling, workflowLabels } from '../snapshot/labels.ts';
import { readState } from '../state-comment.ts';
import { isPredecessors } from '../state.ts';

/** The stages that an issue's labels would name without their prefix. Beside a stage that we lack, they name none. */
export function bareStages(repo: Repository, record: IssueRecord): PlacedStage[] {
  if (record.labels.some((name) => bareSpelling(name.toLowerCase()) && !repo.registry.stageOf(name))) return [];
  return repo.registry.stages.filter(({ label }) =>
    record.labels.some((name) => sameName(name, bareSpelling(label) ?? '')),
  );
}

/** Whether chipping-orchestrator wrote the issue's state, which is the only sign that a bare label on it is ours. */
export async function isLeftByPredecessor(repo: Repository, record: IssueRecord): Promise<boolean> {
  if (record.isPull || record.commentCount === 0) return false;
  const found = await readState(repo, record.number);
  return 'state' in found && isPredecessors(found.state);
}

/** Swaps a bare label for ours. It comes before our first write of state, after which a bare label means nothing. */
export async function respellLabel(claimed: ClaimedIssue): Promise<void> {
  const { repo, number, writes } = claimed;
  const { record, stage: current } = claimed.reading;
  const candidates = isPredecessors(claimed.rawState) ? bareStages(repo, record) : [];
  const stage =
    workflowLabels(repo.registry, record).length === 0 ? candidates[0] : candidates.find((one) => one === current);
  if (!stage || (!record.open && !stage.traits.delivering)) return;

  const bare = record.labels.find((name) => sameName(name, bareSpelling(stage.label) ?? '')) ?? '';
  await relabel(claimed, stage.name);
  await writes.send(() => repo.github.removeLabel(number, bare));
}
