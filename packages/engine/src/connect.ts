import { join } from 'node:path';
import type { Sibling } from '@org/registry';
import { HostLedger } from './jobs/host-ledger.ts';
import { formerLabelsOf } from './plugins/unknown-stage.ts';
import type { Repository, RepositorySetup } from './repository.ts';
import { RemoteBranches } from './snapshot/remote-branches.ts';

export function hostRootOf({ worktreesDirectory }: RepositorySetup): string {
  return join(worktreesDirectory, '.orchestrator');
}

/** The repositories of this host, each connected when it is first wanted. Connecting writes nothing to GitHub. */
export class Connections {
  readonly #connected = new Map<RepositorySetup, Repository>();
  readonly #public = new Set<RepositorySetup>();

  constructor(readonly setups: readonly RepositorySetup[]) {}

  async connect(setup: RepositorySetup): Promise<Repository> {
    const repo = this.#connected.get(setup) ?? (await this.#open(setup));
    this.#connected.set(setup, repo);
    return repo;
  }

  async #open(setup: RepositorySetup): Promise<Repository> {
    const { github, clone, baseBranch, slug } = setup;
    const self = await github.client.viewer();
    const { id, private: isPrivate = true } = await github.describe();
    if (!isPrivate) this.#public.add(setup);
    const branches = new RemoteBranches(clone, baseBranch);
    if (!(await branches.list()).base) {
      throw new Error(`${slug} has no branch "${baseBranch}". Set the base branch to one that it has.`);
    }
    // What a public repository's agents read can end up in public, so they are not pointed at private code.
    const siblings = (): Sibling[] =>
      this.setups
        .filter((other) => other !== setup && (isPrivate || this.#public.has(other)))
        .map((other) => ({ slug: other.slug, baseBranch: other.baseBranch, clone: other.clone.options.directory }));
    const root = hostRootOf(setup);
    const hostDirectory = join(root, String(id));
    return {
      ...setup,
      self,
      siblings,
      branches,
      deliveries: new Set(),
      ledger: new HostLedger(join(root, 'ledger')),
      hostDirectory,
      formerLabels: formerLabelsOf(hostDirectory, setup.registry),
    };
  }
}
