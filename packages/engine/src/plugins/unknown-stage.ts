import type { IssueRecord } from '@org/github';
import { inlineCode } from '@org/prompts';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { announce } from '../announce.ts';
import type { Repository } from '../repository.ts';
import { bareSpelling, workflowLabels } from '../snapshot/labels.ts';

/** The label of an issue that is in a stage which no loaded plugin declares. */
export function unknownStageOf({ registry }: Repository, record: IssueRecord): string | undefined {
  const isOurs = (label: string): boolean => registry.labels().some(({ name }) => name === label);
  const label = record.labels.find((name) => bareSpelling(name.toLowerCase()) && !isOurs(name));
  return label !== undefined && workflowLabels(registry, record).length === 0 ? label : undefined;
}

/** The state is left as it is, so that the issue carries on where it was if the plugin comes back. */
export function announceUnknownStage(claimed: ClaimedIssue, label: string): Promise<void> {
  return announce(claimed, 'unknown_stage', label, {
    what: `No loaded plugin has the stage ${inlineCode(label)}, so nothing runs here.`,
    remedy: 'put its plugin back in `ORCHESTRATOR_PLUGINS`, or swap the label for that of another stage',
  });
}
