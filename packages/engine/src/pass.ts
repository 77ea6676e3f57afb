import { plan, type Wait } from '@org/registry';
import type { Outcome, Turn } from '@org/scheduler';
import type { ClaimedIssue } from './claimed-issue.ts';
import { announceDamage } from './damage.ts';
import { decide } from './decide.ts';
import { runJob } from './jobs/runner.ts';
import { Spool } from './jobs/spool.ts';
import { releaseScratch } from './jobs/workspace.ts';
import { beginPlan } from './journal/begin.ts';
import { withdrawDuplicates } from './journal/comment.ts';
import { finishJournal } from './journal/journal.ts';
import { isHeld } from './snapshot/labels.ts';
import { isVouchedFor } from './snapshot/reading.ts';
import type { Journal } from './state.ts';

/** Far more than a journey from pickup to ping takes. It stops a faulty stage from writing without end. */
const MAX_STEPS_BETWEEN_JOBS = 40;

const REST: Outcome = { kind: 'rest' };

/** Takes an issue as far as it can go without waiting. It acts on what it reads, never on what woke it. */
export async function runPass(claimed: ClaimedIssue, turn: Turn): Promise<Outcome> {
  const spool = new Spool(claimed.files);
  await spool.reapLeftovers();
  await claimed.read();
  if (claimed.reading.record.isPull) return REST;
  if (!claimed.hasState && !claimed.damage && !(await isVouchedFor(claimed.repo, claimed.reading))) return REST;
  if (!isHeld(claimed.reading.record) && !claimed.damage) await withdrawDuplicates(claimed);

  const outcome = await takeSteps(claimed, turn);
  if (claimed.damage) return outcome;
  await claimed.commit();
  spool.keepOnly(claimed.state.job?.id);
  await releaseScratch(claimed);
  return outcome;
}

async function takeSteps(claimed: ClaimedIssue, turn: Turn): Promise<Outcome> {
  for (let steps = 0; steps < MAX_STEPS_BETWEEN_JOBS; steps++) {
    const { record, stage } = claimed.reading;
    if (turn.signal.aborted || isHeld(record)) return REST;
    if (claimed.damage) {
      if (record.open && !stage.traits.terminal) await announceDamage(claimed, claimed.damage);
      return REST;
    }
    if (claimed.state.journal) {
      await carryOut(claimed, claimed.state.journal);
      continue;
    }

    const started = performance.now();
    const { action, changes, events } = await decide(claimed);
    if (action.kind === 'wait') return waitFor(claimed, action);
    claimed.emit({
      event: 'stage_evaluation',
      result: 'ok',
      duration_s: Math.round(performance.now() - started) / 1000,
    });
    if (action.kind === 'plan') {
      claimed.stage([], events);
      await beginPlan(claimed, action, changes);
      continue;
    }

    if (!turn.takeSlot()) return { kind: 'queued' };
    try {
      await runJob(claimed, action, { changes, events }, turn.signal);
    } finally {
      turn.releaseSlot();
    }
    if (turn.signal.aborted) return REST;
    // Time has passed, and with it may have come a pause, a close or a comment.
    await claimed.read();
    steps = 0;
  }
  throw new Error(`The stage ${claimed.reading.stage.name} keeps making plans without getting anywhere.`);
}

async function carryOut(claimed: ClaimedIssue, journal: Journal): Promise<void> {
  const ending = await finishJournal(claimed, journal);
  const { awaiting_human: parked, park_reason: reason } = claimed.state;
  if (ending.kind === 'settled' && parked && journal.events.some(({ event }) => event === 'park_awaiting_human')) {
    claimed.log.info(`Parked as ${reason}.`);
  }
  if (ending.kind !== 'dropped') return;
  if (ending.park) return beginPlan(claimed, plan().park(ending.park, ending.why), []);
  claimed.log.info(`A plan was dropped: ${ending.why}.`);
  await claimed.commit();
  await claimed.read();
}

function waitFor(claimed: ClaimedIssue, { why, until }: Wait): Outcome {
  claimed.log.debug(`Waiting: ${why}.`);
  if (until === 'soon') return { kind: 'retry', progressed: claimed.progressed };
  return { kind: 'rest', until: until && Date.now() + until - claimed.repo.github.client.serverNow() };
}
