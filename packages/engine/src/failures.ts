import { GitError, RemoteError } from '@org/git';
import { failedWith, GitHubError } from '@org/github';
import { codeBlock } from '@org/prompts';
import { plan, type Park } from '@org/registry';
import { messageOf } from '@org/telemetry';
import type { ClaimedIssue } from './claimed-issue.ts';
import { accountFor } from './jobs/collect.ts';
import { beginPlan } from './journal/begin.ts';
import { NotYet } from './not-yet.ts';
import { parkOf } from './state.ts';
import type { Carried } from './step.ts';

const FILE = 'failures';
const TRIES = 3;
/** Outages are common, hit every issue at once and mend themselves, so people hear only of a long one. */
const REMOTE_PATIENCE_MS = 15 * 60_000;

/** Long enough for a read that lags a write to catch up. */
const REFUSAL_PATIENCE_MS = 5000;

const KEEPS_TRYING = { endsOn: ['reply', 'continue'], retries: Infinity } as const;

export const failureParks: Readonly<Record<string, Park>> = {
  fetch_failed: { ...KEEPS_TRYING, summary: 'Git has been unable to use the remote for a while.' },
  unreadable_worktree: { ...KEEPS_TRYING, summary: "Git keeps failing in this issue's checkout." },
  step_failed: { endsOn: ['reply', 'continue'], summary: 'The next step keeps failing.', retries: 8 },
};

/** Counts a step's failures in a row, across passes, so that one which persists reaches a person. */
export class Failures {
  #seen?: { readonly count: number; readonly since: number };

  constructor(private readonly claimed: ClaimedIssue) {
    this.#seen = claimed.files.read(FILE) as { count: number; since: number } | undefined;
  }

  forget(): void {
    if (this.#seen) this.claimed.files.remove(FILE);
    this.#seen = undefined;
  }

  async parkOrRethrow(error: unknown): Promise<void> {
    // With GitHub itself failing, there is nowhere to say so.
    const isRefusal = failedWith(error, 'refused', 'gone');
    if ((error instanceof GitHubError && !isRefusal) || error instanceof NotYet) throw error;
    const { claimed } = this;
    // What had landed before the failure is saved, or a park that was just announced would be announced again.
    await claimed.commit();
    const { count = 0, since = Date.now() } = this.#seen ?? {};
    this.#seen = { count: count + 1, since };
    claimed.files.write(FILE, this.#seen);

    const { record, stage } = claimed.reading;
    const isRemote = error instanceof RemoteError;
    const ofGit = isRemote ? 'fetch_failed' : (stage.ifUnreadable ?? 'unreadable_worktree');
    const reason = error instanceof GitError ? ofGit : 'step_failed';
    const patience = isRemote ? REMOTE_PATIENCE_MS : isRefusal ? REFUSAL_PATIENCE_MS : 0;
    const persists = count + 1 >= TRIES && Date.now() - since >= patience;
    const isParking = claimed.state.journal?.events.some(({ event }) => event === 'park_awaiting_human');
    const canPark =
      !isParking && record.open && !stage.traits.terminal && !claimed.damage && parkOf(claimed.state) !== reason;
    if (!persists || !canPark) throw error;

    this.forget();
    const parking = plan().park(reason, codeBlock(claimed.repo.redact(messageOf(error))));
    await beginPlan(claimed, parking, this.#setAside(reason, error instanceof GitError));
  }

  /** Drops the plan that failed. A run's result waits for git to work again, but not for code that cannot use it. */
  #setAside(reason: string, keepsResult: boolean): Carried {
    const { job } = this.claimed.state;
    const kept = job && keepsResult ? { changes: [{ set: { job: { ...job, park: reason } } }], events: [] } : undefined;
    const { changes, events } = kept ?? accountFor(this.claimed);
    return { changes: [...changes, { unset: ['journal'] }], events };
  }
}
