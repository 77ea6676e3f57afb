import { plan, wait, type Change, type Decider, type Decision, type Guard, type Resumption } from '@org/registry';
import type { ClaimedIssue } from './claimed-issue.ts';
import { answerCommand } from './commands.ts';
import { overBudget } from './jobs/budget.ts';
import { accountFor, collectJob } from './jobs/collect.ts';
import { agentRequest } from './jobs/sessions.ts';
import { changesOnResuming, resumption, UNPARK, recovering } from './parks.ts';
import { publish } from './publication.ts';
import { snapshotOf, type Snapshot } from './snapshot/snapshot.ts';
import type { Step } from './step.ts';

/** Works out the next step, writing nothing: endings, a run's result, commands, parks, guards, and then the stage. */
export async function decide(claimed: ClaimedIssue): Promise<Step> {
  const step = (await override(claimed)) ?? (await ordinary(claimed));
  const { action, changes, resumed } = step;
  if (action.kind !== 'launch' || action.request.kind !== 'agent' || action.paidAs) return step;
  return { ...step, action: overBudget(snapshotOf(claimed, changes, resumed)) ?? action };
}

async function override(claimed: ClaimedIssue): Promise<Step | undefined> {
  const account = accountFor(claimed);
  const issue = snapshotOf(claimed, account.changes);
  const step = await askGuards(claimed, issue, (guard) => guard.overrides === true);
  if (step?.action.kind !== 'plan') return step && { ...step, ...account };
  // Leaving a stage ends whatever park stood there.
  const leaves = step.action.steps.to !== undefined && issue.park;
  return { ...step, ...account, action: leaves ? step.action.change(UNPARK) : step.action };
}

async function ordinary(claimed: ClaimedIssue): Promise<Step> {
  const { repo, reading, state } = claimed;
  if (!reading.record.open || reading.stage.traits.terminal) return only(wait('the issue has ended'));
  const collected = await collectJob(claimed);
  if (collected) return collected;
  if (state.park && state.park.stage !== reading.stage.name) return only(plan().change(UNPARK));

  const issue = snapshotOf(claimed);
  // An issue with no workflow label is outside the workflow, where nothing is answered.
  const answer = reading.stage.label ? answerCommand(repo, issue) : undefined;
  if (answer && 'plan' in answer) return { action: answer.plan, changes: [answer.answered], events: [] };
  if (!issue.park) return work(claimed, issue);

  const resumed = answer?.resumed ?? (await resumption(repo, issue, issue.park));
  if ('kind' in resumed) return only(resumed);
  return resume(claimed, issue, resumed, answer ? [answer.answered] : []);
}

/** The park is lifted only together with the step that it leads to, so a crash in between loses no reply. */
async function resume(claimed: ClaimedIssue, parked: Snapshot, resumed: Resumption, more: Change[]): Promise<Step> {
  // Decided with the park still in the state, where a reply is an answer and not drift.
  const step = await work(claimed, snapshotOf(claimed, more, resumed));
  const changes = [...more, ...changesOnResuming(resumed, parked), ...step.changes];
  return recovering(claimed, { ...step, changes, resumed });
}

async function work(claimed: ClaimedIssue, issue: Snapshot): Promise<Step> {
  const { stage } = claimed.reading;
  return (
    (await askGuards(claimed, issue, (guard) => !guard.overrides)) ??
    stepOf(issue, stage, (await publish(issue)) ?? (await stage.decide(issue)))
  );
}

async function askGuards(
  claimed: ClaimedIssue,
  issue: Snapshot,
  picks: (guard: Guard) => boolean,
): Promise<Step | undefined> {
  for (const guard of claimed.repo.registry.guards) {
    const decision = picks(guard) && issue.stage.traits[guard.appliesTo] && (await guard.decide(issue));
    if (decision) return stepOf(issue, guard, decision);
  }
  return undefined;
}

function stepOf(issue: Snapshot, owner: Decider, decision: Decision): Step {
  if (decision.kind === 'wait' || decision.kind === 'plan') return only(decision);
  const origin = { stage: issue.stage.name, owner: owner.name, handler: decision.handler };
  if (decision.kind === 'commands') return only({ kind: 'launch', request: { ...decision, ...origin } });
  const changes = decision.record ? [{ set: decision.record }] : [];
  return { action: { kind: 'launch', request: agentRequest(issue, decision, origin) }, changes, events: [] };
}

function only(action: Step['action']): Step {
  return { action, changes: [], events: [] };
}
