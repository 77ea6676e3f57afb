import type { Sibling } from '@org/registry';
import type { RepositorySetup } from './repository.ts';
import { EXPOSE_TRACKED_REPOS, POLL_INTERVAL } from './settings.ts';

/**
 * Which other repositories of this host each one's agents may read. What a public repository's agents read can end up
 * in public, so they get no private code.
 */
export class Siblings {
  readonly #seen = new Map<RepositorySetup, { readonly isPublic: boolean; readonly at: number }>();

  constructor(private readonly setups: readonly RepositorySetup[]) {}

  note(setup: RepositorySetup, { private: isPrivate = true }: { readonly private?: boolean }): void {
    this.#seen.set(setup, { isPublic: !isPrivate, at: Date.now() });
  }

  of(setup: RepositorySetup): Sibling[] {
    return this.#others(setup)
      .filter((other) => !this.#isPublic(setup) || this.#isPublic(other))
      .map(({ slug, baseBranch, clone }) => ({ slug, baseBranch, clone: clone.options.directory }));
  }

  /**
   * Asks again what is public. The more siblings there are, the longer each answer lasts, so that together they cost one
   * request in a poll interval at most. One that does not answer counts as private.
   */
  async haveChanged(setup: RepositorySetup): Promise<boolean> {
    const others = this.#others(setup);
    const before = JSON.stringify(this.of(setup));
    if (others.length > 0) await this.#refresh(setup, 1);
    if (this.#isPublic(setup))
      await Promise.all(others.map((other) => this.#refresh(other, others.length).catch(() => this.note(other, {}))));
    return JSON.stringify(this.of(setup)) !== before;
  }

  async #refresh(setup: RepositorySetup, polls: number): Promise<void> {
    const age = Date.now() - (this.#seen.get(setup)?.at ?? 0);
    if (age >= polls * setup.settings.get(POLL_INTERVAL) * 1000) this.note(setup, await setup.github.describe());
  }

  #others(setup: RepositorySetup): RepositorySetup[] {
    return setup.settings.get(EXPOSE_TRACKED_REPOS) ? this.setups.filter((other) => other !== setup) : [];
  }

  #isPublic(setup: RepositorySetup): boolean {
    return this.#seen.get(setup)?.isPublic === true;
  }
}
