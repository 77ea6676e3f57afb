import { join } from 'node:path';
import { failedWith } from '@org/github';
import { tryClaim, type Claim, type Outcome, type Turn } from '@org/scheduler';
import { messageOf } from '@org/telemetry';
import { bootstrapLabels } from './bootstrap-labels.ts';
import { hide, show } from '../operator/card.ts';
import { ClaimedIssue } from '../claimed-issue.ts';
import { HostFiles } from '../host-files.ts';
import { setAsideOvertakenWork } from '../jobs/returning-host.ts';
import { Spool } from '../jobs/spool.ts';
import { NotYet } from '../not-yet.ts';
import { OutOfReach } from './out-of-reach.ts';
import { runPass } from '../pass.ts';
import { rememberStages } from '../plugins/unknown-stage.ts';
import type { Repository } from '../repository.ts';
import { POLL_INTERVAL } from '../settings.ts';
import { isHeld } from '../snapshot/labels.ts';
import { standingOf } from '../snapshot/relatives.ts';
import { checkFirstStart } from '../trust/first-start.ts';
import type { Sighting } from './watcher.ts';

/** A repository that has answered: its issues get their passes. */
export class ServedRepository {
  /** Each issue's last failure, so that one which persists is logged once. */
  readonly #failures = new Map<number, { readonly message: string; readonly rev?: number }>();
  readonly #outOfReach: OutOfReach;

  private constructor(
    readonly repo: Repository,
    private readonly hint: (issue: number) => void,
  ) {
    this.#outOfReach = new OutOfReach(repo.github);
  }

  static async start(repo: Repository, hint: (issue: number) => void): Promise<ServedRepository> {
    const labels = await repo.github.labels();
    await checkFirstStart(repo, labels);
    // This also makes the host's folder, whose presence says that the first start is over.
    rememberStages(repo);
    await bootstrapLabels(repo, labels);
    return new ServedRepository(repo, hint);
  }

  async pass(issue: number, turn: Turn): Promise<Outcome> {
    const { repo } = this;
    const began = Date.now();
    let claim;
    let claimed;
    try {
      claim = this.#claim(issue);
      if (!claim) return { kind: 'rest', until: Date.now() + repo.settings.get(POLL_INTERVAL) * 1000 };
      claimed = new ClaimedIssue(repo, issue, turn.signal, turn.fleet);
      if (await this.#outOfReach.isStillLocked(issue)) return { kind: 'rest' };
      const outcome = afterPass(claimed, await runPass(claimed, turn));
      this.#failures.delete(issue);
      this.#outOfReach.reached(issue);
      return { ...outcome, note: sightingOf(claimed, outcome, began) };
    } catch (error) {
      return await this.#afterFailure(issue, claimed, error, began);
    } finally {
      claim?.release();
      // Also after a failure, since a split whose last answer was lost is over, and no later pass meets its children.
      for (const child of claimed?.born ?? []) this.hint(child);
    }
  }

  /**
   * For a host of a fleet, which may never get another pass for what it was doing when it died or froze. It ends what is
   * still running, and clears away what another host has carried on. Anything else is hinted, since no other host knows of it.
   */
  async lookAfterOwnFiles(signal: AbortSignal): Promise<void> {
    const { repo } = this;
    for (const issue of HostFiles.issuesIn(repo.hostDirectory)) {
      const claim = signal.aborted ? undefined : this.#claim(issue);
      if (!claim) continue;
      const claimed = new ClaimedIssue(repo, issue, signal);
      try {
        await new Spool(claimed.files).reapLeftovers();
        await claimed.read();
        await setAsideOvertakenWork(claimed);
        if ((claimed.state.work_host ?? repo.host) !== repo.host) claimed.files.removeAll();
      } catch (error) {
        claimed.log.debug(`What is left of it here stays for now. ${messageOf(error)}`);
      } finally {
        claim.release();
      }
      this.hint(issue);
    }
  }

  #claim(issue: number): Claim | undefined {
    return tryClaim(join(this.repo.hostDirectory, 'claims'), `issue-${issue}`);
  }

  async #afterFailure(
    issue: number,
    claimed: ClaimedIssue | undefined,
    error: unknown,
    began: number,
  ): Promise<Outcome> {
    const log = this.repo.log.about(`${this.repo.slug}#${issue}`).channel('workflow');
    const retry = { kind: 'retry', progressed: claimed?.progressed ?? false } as const;
    if (error instanceof NotYet) {
      log.debug(`Not yet: ${error.message}.`);
      return { ...retry, notBefore: error.notBefore };
    }
    if (failedWith(error, 'rate_limited')) return { ...retry, notBefore: error.retryAt };
    const reach = await this.#outOfReach.explain(error, issue, claimed?.state.pr_number);
    if (reach?.kind === 'missing') return retry;
    if (reach) {
      if (reach.news) log.info(reach.news);
      this.#failures.delete(issue);
      if (reach.kind === 'gone') {
        claimed?.files.removeAll();
        hide(this.repo, issue);
      } else if (claimed?.wasRead) show(claimed, { status: 'needs_you', why: 'its conversation is locked' });
      // A locked issue stays watched, so that the unlocking of its pull request is noticed too.
      const note: Sighting = { live: reach.kind === 'locked' && reach.open, pull: claimed?.state.pr_number };
      return { kind: 'rest', note };
    }

    const message = messageOf(error);
    const [last, rev] = [this.#failures.get(issue), claimed?.state.rev];
    if (claimed?.wasRead) show(claimed, { status: 'failing', why: message });
    if (last?.message !== message) {
      log.warn(`${message} It will be tried again.`);
      if (error instanceof Error) log.debug(error.stack ?? '');
    }
    claimed?.emit({ event: 'stage_evaluation', result: 'error', duration_s: (Date.now() - began) / 1000 });
    this.#failures.set(issue, { message, rev });
    // Writes may be landing although their answers are lost. After any other failure, progress is no reason to hurry.
    return {
      kind: 'retry',
      progressed: failedWith(error, 'unreachable') && (rev ?? 0) > (last?.rev ?? Infinity),
      isUnread: !claimed?.wasRead,
    };
  }
}

function sightingOf(claimed: ClaimedIssue, outcome: Outcome, since: number): Sighting {
  const { repo, reading, state, hasState, damage, relatives } = claimed;
  const { record, stage } = reading;
  const waits = outcome.kind === 'rest' && !stage.traits.terminal && !stage.traits.delivering;
  return {
    live:
      (record.open || reading.pull?.record.open === true) &&
      !stage.traits.terminal &&
      (hasState || damage !== undefined) &&
      !isHeld(record),
    pull: state.pr_number,
    kin: { standing: standingOf(repo, record), waitsFor: waits ? [...relatives.seen] : [], since },
  };
}

function afterPass({ state, writes, files, damage }: ClaimedIssue, outcome: Outcome): Outcome {
  if (outcome.kind !== 'rest') return outcome;
  const { expiresAt } = writes;
  // One more pass, when the memory of our writes runs out, catches what lagged and clears the host's files.
  if (expiresAt !== undefined) return { kind: 'rest', until: Math.min(expiresAt, outcome.until ?? Infinity) };
  if (!state.job && !state.journal && !damage) files.removeAll();
  return outcome;
}
