import type { IssueRecord } from '@org/github';
import type { Listed, PullRule } from '@org/registry';
import { unknownStageOf } from '../plugins/unknown-stage.ts';
import { isAllowed, isSelf, type Repository } from '../repository.ts';
import { isHeld, workflowLabels } from '../snapshot/labels.ts';
import { mentionsOf } from '../snapshot/snapshot.ts';

export type Marking = NonNullable<ReturnType<PullRule['decide']>> & { readonly rule: string };

function listed(repo: Repository, { author, labels }: IssueRecord): Listed {
  return {
    labels,
    author: { ...author, trusted: isAllowed(repo, author), self: isSelf(repo, author) },
    setting: (wanted) => repo.settings.get(wanted),
  };
}

/** Whether an open issue with no workflow label would be taken up, as far as a listing can tell. */
export function wouldBeTakenUp(repo: Repository, record: IssueRecord): boolean {
  const isCandidate =
    record.open &&
    !record.isPull &&
    !isHeld(record) &&
    workflowLabels(repo.registry, record).length === 0 &&
    !unknownStageOf(repo, record);
  return (
    isCandidate &&
    isAllowed(repo, record.author) &&
    (repo.registry.stageOf(null)?.admits?.(listed(repo, record)) ?? true)
  );
}

/** What the plugins' rules want done to a pull request. */
export function markingsOf(repo: Repository, record: IssueRecord): Marking[] {
  if (!record.isPull || !record.open || isHeld(record)) return [];
  const pull = { ...listed(repo, record), mentions: mentionsOf(repo) };
  return repo.registry.pullRules.flatMap(({ name, decide }) => {
    const marking = decide(pull);
    return marking ? [{ ...marking, rule: name }] : [];
  });
}
