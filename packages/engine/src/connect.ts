import { join } from 'node:path';
import { HostLedger } from './jobs/host-ledger.ts';
import { formerLabelsOf } from './plugins/unknown-stage.ts';
import type { Repository, RepositorySetup } from './repository.ts';
import { Siblings } from './siblings.ts';
import { RemoteBranches } from './snapshot/remote-branches.ts';

export function hostRootOf({ worktreesDirectory }: RepositorySetup): string {
  return join(worktreesDirectory, '.orchestrator');
}

/** The repositories of this host, each connected when it is first wanted. Connecting writes nothing to GitHub. */
export class Connections {
  readonly #connected = new Map<RepositorySetup, Repository>();
  readonly #siblings: Siblings;

  constructor(readonly setups: readonly RepositorySetup[]) {
    this.#siblings = new Siblings(setups);
  }

  async connect(setup: RepositorySetup): Promise<Repository> {
    const repo = this.#connected.get(setup) ?? (await this.#open(setup));
    this.#connected.set(setup, repo);
    return repo;
  }

  async #open(setup: RepositorySetup): Promise<Repository> {
    const { github, clone, baseBranch, slug } = setup;
    const self = await github.client.viewer();
    const described = await github.describe();
    this.#siblings.note(setup, described);
    const branches = new RemoteBranches(clone, baseBranch);
    if (!(await branches.list()).base) {
      throw new Error(`${slug} has no branch "${baseBranch}". Set the base branch to one that it has.`);
    }
    const root = hostRootOf(setup);
    const hostDirectory = join(root, String(described.id));
    return {
      ...setup,
      self,
      siblings: () => this.#siblings.of(setup),
      siblingsHaveChanged: () => this.#siblings.haveChanged(setup),
      branches,
      deliveries: new Set(),
      ledger: new HostLedger(join(root, 'ledger')),
      hostDirectory,
      formerLabels: formerLabelsOf(hostDirectory, setup.registry),
    };
  }
}
