import { join } from 'node:path';
import { failedWith, sameName, unlessGone } from '@org/github';
import type { Sibling } from '@org/registry';
import { tryClaim, type Outcome, type Turn } from '@org/scheduler';
import { ClaimedIssue } from './claimed-issue.ts';
import { messageOf } from './events.ts';
import { HostLedger } from './jobs/host-ledger.ts';
import { NotYet } from './not-yet.ts';
import { runPass } from './pass.ts';
import type { Repository, RepositorySetup } from './repository.ts';
import { POLL_INTERVAL } from './settings.ts';
import { isHeld } from './snapshot/labels.ts';
import { Watcher } from './watcher.ts';

interface Neighbours {
  readonly setups: readonly RepositorySetup[];
  readonly served: ReadonlyMap<string, ServedRepository>;
}

/** A repository that has answered: it is polled, and its issues get their passes. */
export class ServedRepository {
  readonly watcher: Watcher;
  /** Each issue's last failure, so that one which persists is logged once. */
  readonly #failures = new Map<number, string>();

  private constructor(
    private readonly repo: Repository,
    readonly isPrivate: boolean,
  ) {
    this.watcher = new Watcher(repo);
  }

  static async connect(setup: RepositorySetup, others: Neighbours): Promise<ServedRepository> {
    const { github, clone, baseBranch, slug } = setup;
    const self = await github.client.viewer();
    const { id, private: isPrivate = true } = await github.describe();
    if (!(await clone.remoteHeads([baseBranch])).has(baseBranch)) {
      throw new Error(`${slug} has no branch "${baseBranch}". Set the base branch to one that it has.`);
    }
    await createLabels(setup);
    const host = join(setup.worktreesDirectory, '.orchestrator');
    // What a public repository's agents read can end up in public, so they are not pointed at private code.
    const siblings = (): Sibling[] =>
      others.setups
        .filter((other) => other !== setup && (isPrivate || others.served.get(other.slug)?.isPrivate === false))
        .map((other) => ({ slug: other.slug, baseBranch: other.baseBranch, clone: other.clone.options.directory }));
    const ledger = new HostLedger(join(host, 'ledger'));
    return new ServedRepository({ ...setup, self, siblings, ledger, hostDirectory: join(host, String(id)) }, isPrivate);
  }

  async pass(issue: number, turn: Turn): Promise<Outcome> {
    const { repo } = this;
    let claim;
    let claimed;
    try {
      claim = tryClaim(join(repo.hostDirectory, 'claims'), `issue-${issue}`);
      if (!claim) return { kind: 'rest', until: Date.now() + repo.settings.get(POLL_INTERVAL) * 1000 };
      claimed = new ClaimedIssue(repo, issue, turn.signal);
      const outcome = this.#afterPass(claimed, await runPass(claimed, turn));
      this.#failures.delete(issue);
      return outcome;
    } catch (error) {
      return await this.#afterFailure(issue, claimed, error);
    } finally {
      claim?.release();
    }
  }

  #afterPass({ number, reading, state, writes, files, hasState, damage }: ClaimedIssue, outcome: Outcome): Outcome {
    const { record, stage } = reading;
    const live = record.open && !stage.traits.terminal && (hasState || damage !== undefined) && !isHeld(record);
    if (live) this.watcher.track(number, state.pr_number);
    else this.watcher.forget(number);

    if (outcome.kind !== 'rest') return outcome;
    const { expiresAt } = writes;
    // One more pass, when the memory of our writes runs out, catches what lagged and clears the host's files.
    if (expiresAt !== undefined) return { kind: 'rest', until: Math.min(expiresAt, outcome.until ?? Infinity) };
    if (!state.job && !state.journal && !damage) files.removeAll();
    return outcome;
  }

  async #afterFailure(issue: number, claimed: ClaimedIssue | undefined, error: unknown): Promise<Outcome> {
    const log = this.repo.log.about(`${this.repo.slug}#${issue}`).channel('workflow');
    const retry = { kind: 'retry', progressed: claimed?.progressed ?? false } as const;
    if (error instanceof NotYet) {
      log.debug(`Not yet: ${error.message}.`);
      return { ...retry, notBefore: error.notBefore };
    }
    if (failedWith(error, 'rate_limited')) return { ...retry, notBefore: error.retryAt };
    if (failedWith(error, 'gone') && this.#failures.has(issue) && (await this.#isGone(issue))) {
      log.info('The issue was deleted or moved away, and is let go.');
      this.watcher.forget(issue);
      this.#failures.delete(issue);
      claimed?.files.removeAll();
      return { kind: 'rest' };
    }

    const message = messageOf(error);
    if (this.#failures.get(issue) !== message) {
      log.warn(`${message} It will be tried again.`);
      if (error instanceof Error) log.debug(error.stack ?? '');
      claimed?.emit({ event: 'stage_evaluation', result: 'error' });
    }
    this.#failures.set(issue, message);
    // Here the pass itself failed, so its progress is no reason to hurry.
    return { kind: 'retry', progressed: false };
  }

  #isGone(issue: number): Promise<boolean> {
    return unlessGone(this.repo.github.issue(issue)).then(
      (record) => record === undefined,
      () => false,
    );
  }
}

/** Adding a label creates it anyway, only without its colour, so a refusal here stops nothing. */
async function createLabels({ github, registry, log, slug }: RepositorySetup): Promise<void> {
  const present = await github.labels();
  const missing = registry.labels().filter(({ name }) => !present.some((label) => sameName(label, name)));
  for (const label of missing) {
    try {
      await github.createLabel(label);
    } catch (error) {
      if (!failedWith(error, 'refused', 'gone', 'unreachable')) throw error;
      log.about(slug).warn(`The label ${label.name} may not have been created. ${error.message}`);
    }
  }
}
