import { plan, wait, type Wait } from '@org/registry';
import type { Outcome, Turn } from '@org/scheduler';
import { hide, show } from './operator/card.ts';
import type { ClaimedIssue } from './claimed-issue.ts';
import { decide } from './decide.ts';
import { Failures } from './failures.ts';
import { mendCheckout } from './jobs/move-checkout.ts';
import { setAsideOvertakenWork, warnOfOtherHost } from './jobs/returning-host.ts';
import { runJob } from './jobs/runner.ts';
import { Spool } from './jobs/spool.ts';
import { releaseScratch } from './jobs/workspace.ts';
import { beginPlan } from './journal/begin.ts';
import { withdrawDuplicates } from './journal/comment.ts';
import { finishJournal } from './journal/journal.ts';
import { respellLabel } from './moving-over/labels.ts';
import { interruptionOf, NOT_VOUCHED_FOR, obstacleTo, type Obstacle } from './obstacles.ts';
import { Slot } from './slot.ts';
import { isHeld } from './snapshot/labels.ts';
import type { Journal } from './state.ts';
import { markPull } from './trust/mark-pull.ts';

/** Far more than a journey from pickup to ping takes. It stops a faulty stage from writing without end. */
const MAX_STEPS_BETWEEN_JOBS = 40;

const STALE_AFTER_MS = 5000;

const STOPPED = wait('the daemon was stopped');

/** Takes an issue as far as it can go without waiting. It acts on what it reads, never on what woke it. */
export async function runPass(claimed: ClaimedIssue, turn: Turn): Promise<Outcome> {
  const spool = new Spool(claimed.files);
  await spool.reapLeftovers();
  await claimed.read();
  if (!isHeld(claimed.reading.record)) {
    if (claimed.reading.record.isPull) return markPull(claimed).then(() => ({ kind: 'rest' }));
    const { work_host: host } = claimed.state;
    if (host && host !== claimed.repo.host && (await claimed.fleet?.isUp(host))) return { kind: 'elsewhere', host };
    await mendCheckout(claimed);
    await respellLabel(claimed);
  }
  const obstacle = await obstacleTo(claimed);
  if (obstacle) return standStill(claimed, obstacle);
  await setAsideOvertakenWork(claimed);
  warnOfOtherHost(claimed);
  await withdrawDuplicates(claimed);

  const slot = new Slot(turn);
  const outcome = await takeSteps(claimed, slot).finally(() => slot.leaveToScheduler());
  if (claimed.damage) return outcome;
  await claimed.commit();
  spool.keepOnly(claimed.state.job?.id);
  await releaseScratch(claimed);
  return outcome;
}

async function takeSteps(claimed: ClaimedIssue, slot: Slot): Promise<Outcome> {
  const failures = new Failures(claimed);
  for (let steps = 0; ; steps++) {
    try {
      if (steps === MAX_STEPS_BETWEEN_JOBS)
        throw new Error(`The stage ${claimed.reading.stage.name} keeps making plans without getting anywhere.`);
      const next = await takeStep(claimed, slot);
      if (next !== 'again') failures.forget();
      if (next === 'ran a job') steps = 0;
      else if (next !== 'again') return next;
    } catch (error) {
      await failures.parkOrRethrow(error);
      steps = 0;
    }
  }
}

async function takeStep(claimed: ClaimedIssue, slot: Slot): Promise<Outcome | 'again' | 'ran a job'> {
  if (claimed.signal.aborted) return waitFor(claimed, STOPPED);
  const interruption = interruptionOf(claimed);
  if (interruption) return standStill(claimed, interruption);
  if (claimed.state.journal) {
    await carryOut(claimed, claimed.state.journal);
    return 'again';
  }

  const started = performance.now();
  const head = restingHead(claimed);
  const { action, ...carried } = await (head ? claimed.git.recalling(head, () => decide(claimed)) : decide(claimed));
  if (action.kind === 'wait') return waitFor(claimed, action);
  claimed.emit({ event: 'stage_evaluation', result: 'ok', duration_s: Math.round(performance.now() - started) / 1000 });
  if (action.kind === 'plan') {
    await beginPlan(claimed, action, carried);
    return 'again';
  }

  if (await claimed.repo.siblingsHaveChanged()) return 'again';
  const asked = performance.now();
  const { pr_number: pull, candidate } = claimed.state;
  if (!(await slot.take({ isStart: pull === undefined, hasUnpushed: candidate?.host === claimed.repo.host }))) {
    show(claimed, { status: 'queued', why: 'every slot is taken' });
    return { kind: 'queued' };
  }
  // A fleet's answer can be long in coming, and meanwhile the issue may have been paused or closed.
  if (performance.now() - asked > STALE_AFTER_MS) return claimed.read().then(() => 'again');
  const instead = await runJob(claimed, action, carried).finally(() => slot.releaseSoon());
  if (claimed.signal.aborted) return waitFor(claimed, STOPPED);
  if (instead) await beginPlan(claimed, instead, carried);
  return 'ran a job';
}

/** The head of a pull request that only people are looking at. In a fleet, another host has the watcher's listing. */
function restingHead({ reading: { stage, pull }, state, progressed, fleet }: ClaimedIssue): string | undefined {
  const isResting = stage.traits.needsApproval && stage.traits.takesFeedback && !state.job && !state.candidate;
  return isResting && !progressed && !fleet && pull?.record.open ? pull.record.reportedHead : undefined;
}

async function carryOut(claimed: ClaimedIssue, journal: Journal): Promise<void> {
  const ending = await finishJournal(claimed, journal);
  const { awaiting_human: parked, park_reason: reason } = claimed.state;
  if (ending.kind === 'settled' && parked && journal.events.some(({ event }) => event === 'park_awaiting_human')) {
    claimed.log.info(`Parked as ${reason}.`);
  }
  if (ending.kind !== 'dropped') return;
  if (ending.park) return beginPlan(claimed, plan().park(ending.park, ending.why));
  claimed.log.info(`A plan was dropped: ${ending.why}.`);
  await claimed.commit();
  await claimed.read();
}

async function standStill(claimed: ClaimedIssue, obstacle: Obstacle): Promise<Outcome> {
  await obstacle.announce?.();
  if (obstacle !== NOT_VOUCHED_FOR || claimed.hasState) return waitFor(claimed, obstacle);
  hide(claimed.repo, claimed.number);
  return { kind: 'rest' };
}

function waitFor(claimed: ClaimedIssue, { why, until, brief, onPerson }: Wait): Outcome {
  show(claimed, { status: onPerson ? 'needs_you' : 'waiting', why });
  claimed.log.debug(`Waiting: ${why}.`);
  // A time long past would bring pass after pass with no pause.
  const isPast = typeof until === 'number' && until < claimed.repo.github.client.serverNow() - 5000;
  if (until === 'soon' || isPast) return { kind: 'retry', progressed: claimed.progressed };
  const time = until && Date.now() + until - claimed.repo.github.client.serverNow();
  return brief ? { kind: 'retry', progressed: true, notBefore: time } : { kind: 'rest', until: time };
}
