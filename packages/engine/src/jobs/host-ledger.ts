import type { Failure } from '@org/agents';
import { HostFiles } from '../host-files.ts';

const FIRST_BLIND_PAUSE_MS = 15 * 60_000;
const LONGEST_BLIND_PAUSE_MS = 6 * 3_600_000;
export const DAY_MS = 86_400_000;

/** A provider's refusal, which holds for every issue that uses the backend. */
export interface Pause {
  readonly cause: 'usage_limit' | 'auth' | 'billing';
  readonly since: number;
  /** When a run may find out whether it still holds. */
  readonly until: number;
  /** Whether this refusal is the one that began the pause. */
  readonly isNews: boolean;
}

/** What all the repositories of this host share, kept on disk: paused backends, and today's spending. */
export class HostLedger {
  readonly #files: HostFiles;

  constructor(directory: string) {
    this.#files = new HostFiles(directory);
  }

  pauseOf(backend: string): Pause | undefined {
    return this.#files.read(`pause-${backend}`) as Pause | undefined;
  }

  /** Pauses the backend if the run was refused, and ends its pause if a run begun since then was answered. */
  noteRun(backend: string, startedAt: number, outcome: Failure | 'answered' | undefined): Pause | undefined {
    const earlier = this.pauseOf(backend);
    if (outcome === 'answered' && earlier && startedAt > earlier.since) this.#files.remove(`pause-${backend}`);
    if (typeof outcome !== 'object') return undefined;
    const { class: cause, resetsAt = 0 } = outcome;
    if (cause !== 'usage_limit' && cause !== 'auth' && cause !== 'billing') return undefined;

    const now = Date.now();
    const since = earlier?.cause === cause ? earlier.since : now;
    // With no time named, each look costs a run, so the wait grows with the age of the pause.
    const blind = Math.min(Math.max(FIRST_BLIND_PAUSE_MS, now - since), LONGEST_BLIND_PAUSE_MS);
    const pause = {
      cause,
      since,
      until: resetsAt > startedAt ? resetsAt : now + blind,
      isNews: earlier?.cause !== cause,
    };
    this.#files.write(`pause-${backend}`, pause);
    return pause;
  }

  spentToday(): number {
    const spending = this.#files.read('spending') as { day: number; usd: number } | undefined;
    return spending?.day === today() ? spending.usd : 0;
  }

  spend(usd: number): void {
    if (usd > 0) this.#files.write('spending', { day: today(), usd: this.spentToday() + usd });
  }
}

function today(): number {
  return Math.floor(Date.now() / DAY_MS);
}
