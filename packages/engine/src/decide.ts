import {
  plan,
  wait,
  type Change,
  type Decider,
  type Decision,
  type Guard,
  type Plan,
  type Resumption,
} from '@org/registry';
import type { ClaimedIssue } from './claimed-issue.ts';
import { answerCommand } from './commands.ts';
import { overBudget } from './jobs/budget.ts';
import { accountFor, collectJob } from './jobs/collect.ts';
import { backendWait } from './jobs/refusals.ts';
import { agentRequest } from './jobs/sessions.ts';
import { adopt } from './moving-over/adopt.ts';
import { lifting, recovering, resumption, retrying, UNPARK } from './parks.ts';
import { publish } from './publication.ts';
import { snapshotOf, type Snapshot } from './snapshot/snapshot.ts';
import { isPredecessors } from './state.ts';
import { only, type Step } from './step.ts';
import { wouldBeTakenUp } from './trust/listed.ts';
import { vetOutsidersText } from './trust/outsiders.ts';

/** Works out the next step, writing nothing: endings, a run's result, commands, parks, guards, and then the stage. */
export async function decide(claimed: ClaimedIssue): Promise<Step> {
  const step = (await override(claimed)) ?? (await ordinary(claimed));
  const { action, changes } = step;
  if (action.kind !== 'launch' || action.request.kind !== 'agent' || action.paidAs) return step;
  const issue = snapshotOf(claimed, changes);
  return { ...step, action: overBudget(issue, action.request) ?? backendWait(issue, action.request) ?? action };
}

async function override(claimed: ClaimedIssue): Promise<Step | undefined> {
  const account = accountFor(claimed);
  const issue = snapshotOf(claimed, account.changes);
  const step = await askGuards(claimed, issue, (guard) => guard.overrides === true);
  if (step?.action.kind !== 'plan') return step && { ...step, ...account };
  // Only an ending overtakes a run's result and a park. Both outlast anything else that such a guard does.
  const { to } = step.action.steps;
  const ends = typeof to === 'string' && claimed.repo.registry.stage(to).traits.terminal;
  return ends ? { ...account, action: issue.park ? step.action.change(UNPARK) : step.action } : step;
}

async function ordinary(claimed: ClaimedIssue): Promise<Step> {
  const { repo, reading, state } = claimed;
  // Nothing will use the result of a run that a person's last label overtook, but what it cost is put on record.
  if (reading.stage.traits.terminal && state.job?.host === repo.host) return { ...accountFor(claimed), action: plan() };
  if (!reading.record.open || reading.stage.traits.terminal) return only(wait('the issue has ended'));
  if (reading.stage.label && claimed.hasState && isPredecessors(claimed.rawState) && !state.adopted_at)
    return only(await adopt(snapshotOf(claimed)));
  const first = (await collectJob(claimed)) ?? (await vetOutsidersText(claimed));
  if (first) return first;
  if (state.park && state.park.stage !== reading.stage.name) return only(plan().change(UNPARK));

  const issue = snapshotOf(claimed);
  // An issue with no workflow label is outside the workflow, where nothing is answered.
  const answer = reading.stage.label ? answerCommand(repo, issue) : undefined;
  if (answer) return only('plan' in answer ? answer.plan : lifting(issue, answer.resumed), answer.answered);
  if (!reading.stage.label && !wouldBeTakenUp(repo, reading.record)) return only(wait('it is not for picking up'));
  if (!issue.park) return work(claimed, issue);

  const resumed = await resumption(issue, issue.park);
  if ('kind' in resumed) return only(resumed);
  return resumed.by === 'retry' && !resumed.park.beforeRun
    ? retry(claimed, issue, resumed)
    : only(lifting(issue, resumed));
}

async function retry(claimed: ClaimedIssue, parked: Snapshot, resumed: Resumption): Promise<Step> {
  const step = await work(claimed, snapshotOf(claimed, [], resumed));
  // A step that gets as far as waiting has got past what stopped it.
  const action = step.action.kind === 'wait' ? plan() : step.action;
  return recovering(claimed, { ...step, action, changes: [retrying(parked), ...step.changes] });
}

async function work(claimed: ClaimedIssue, issue: Snapshot): Promise<Step> {
  const { stage } = claimed.reading;
  const guarded = await askGuards(claimed, issue, (guard) => !guard.overrides);
  const step = guarded ?? stepOf(issue, stage, (await publish(issue)) ?? (await stage.decide(issue)));
  // An answer to a park is for the stage, and outlasts what a guard does within it.
  const { action } = step;
  if (action.kind === 'plan')
    return guarded && !action.steps.to && !action.terms.park ? step : only(action, { unset: ['resuming'] });
  const news = step.action.kind === 'launch' && announceDrift(issue);
  return news ? only(news) : step;
}

/** Tells people, once, that their change has been seen, before the run that deals with it. */
function announceDrift({ inbox, state, stage, resumed }: Snapshot): Plan | undefined {
  if (stage.traits.converses) return undefined;
  if (!inbox.drift || state.drift_announced === inbox.requirements || resumed?.by === 'retry') return undefined;
  return plan()
    .comment(':pencil2: The requirements have changed, and the next agent run takes that in.')
    .set({ drift_announced: inbox.requirements });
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
  const record: Change = { set: decision.record };
  return only({ kind: 'launch', request: agentRequest(issue, decision, origin) }, record);
}
