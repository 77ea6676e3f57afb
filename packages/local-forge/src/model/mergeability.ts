import type { BareRepository } from './bare-repository.ts';
import { tipOf } from './lookup.ts';
import type { Pull, RepositoryState } from './records.ts';
import { lacksReviews } from './reviews.ts';

export type MergeableState = 'unknown' | 'clean' | 'dirty' | 'blocked' | 'behind';

/** Like GitHub, works out whether a pull request merges only once somebody has asked. */
export class Mergeability {
  readonly #trials = new Map<number, { readonly tips: string; reads: number; clean?: boolean }>();

  constructor(private readonly git: BareRepository) {}

  async read(state: RepositoryState, pull: Pull, afterReads: number): Promise<MergeableState> {
    const base = tipOf(state, pull.base);
    if (pull.state === 'closed' || !base) return 'unknown';
    const tips = `${base} ${pull.headSha}`;
    const last = this.#trials.get(pull.number);
    const trial = last?.tips === tips ? last : { tips, reads: 0 };
    this.#trials.set(pull.number, trial);
    if (trial.reads++ < afterReads) return 'unknown';

    trial.clean ??= (await this.git.mergedTree(base, pull.headSha)) !== undefined;
    if (!trial.clean) return 'dirty';
    if (state.settings.requiresUpToDate && (await this.git.messagesBetween(pull.headSha, base)).length > 0)
      return 'behind';
    return lacksReviews(state, pull.number) ? 'blocked' : 'clean';
  }
}
