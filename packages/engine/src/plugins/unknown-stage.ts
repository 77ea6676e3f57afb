import { sameName, type IssueRecord } from '@org/github';
import { inlineCode } from '@org/prompts';
import type { Registry } from '@org/registry';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { announce } from '../announce.ts';
import { HostFiles } from '../host-files.ts';
import type { Repository } from '../repository.ts';
import { workflowLabels } from '../snapshot/labels.ts';
import type { EngineState } from '../state.ts';

const FILE = 'stage-labels';

/** The labels of stages that this host has served here, and that no loaded plugin declares. */
export function formerLabelsOf(hostDirectory: string, registry: Registry): string[] {
  const served = (new HostFiles(hostDirectory).read(FILE) ?? []) as string[];
  return served.filter((label) => !registry.stageOf(label));
}

export function rememberStages({ hostDirectory, registry, formerLabels }: Repository): void {
  new HostFiles(hostDirectory).write(FILE, [...formerLabels, ...registry.stages.flatMap(({ label }) => label ?? [])]);
}

/**
 * The label of an issue that is in a stage which no loaded plugin declares. A repository may have `workflow:` labels of
 * its own, so it takes this host's memory, or a park in the state, to tell.
 */
export function unknownStageOf(repo: Repository, record: IssueRecord, state?: EngineState): string | undefined {
  if (workflowLabels(repo.registry, record).length > 0) return undefined;
  const known = [...repo.formerLabels, ...(state?.park ? [`workflow:${state.park.stage}`] : [])];
  return record.labels.find((label) => known.some((other) => sameName(label, other)));
}

/** The state is left as it is, so that the issue carries on where it was if the plugin comes back. */
export function announceUnknownStage(claimed: ClaimedIssue, label: string): Promise<void> {
  return announce(claimed, 'unknown_stage', label, {
    what: `No loaded plugin has the stage ${inlineCode(label)}, so nothing runs here.`,
    remedy: 'put its plugin back in `ORCHESTRATOR_PLUGINS`, or swap the label for that of another stage',
  });
}
