import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '@org/processes';
import { agentMounts, type AgentFiles } from './agent-files.ts';
import { findProgram, supervised, unsupervised } from './bubblewrap.ts';
import { packageCache } from './cache.ts';
import { hide, read, write, type Mount } from './mounts.ts';
import { routeTo } from './paths.ts';
import { systemMounts } from './system.ts';
import { Toolchains } from './toolchains.ts';

/** What holds for every command of one repository. */
export interface Policy {
  /** Says where the home folder, the toolchains and the certificates are. */
  readonly env: Environment;
  /** Unreadable even under a path that is readable. */
  readonly hidden: readonly string[];
  readonly read: readonly string[];
  readonly write: readonly string[];
  /** Where the repository's package cache and agent sessions are kept. */
  readonly store: string;
}

/** What one command needs besides. */
export interface Access {
  readonly mounts: readonly Mount[];
  readonly agent?: { readonly name: string; readonly executable: string; readonly files?: AgentFiles };
}

export interface Confinement {
  /** The words to put before the command. */
  readonly wrapper: readonly string[];
  readonly env: Environment;
}

export class Sandbox {
  readonly #home: string;
  readonly #bwrap: string;
  readonly #toolchains: Toolchains;
  readonly #forWork: readonly Mount[];
  readonly #forGit: readonly Mount[];

  constructor(private readonly policy: Policy) {
    const { env, hidden } = policy;
    this.#home = env['HOME'] ?? homedir();
    this.#bwrap = findProgram('bwrap', env) ?? 'bwrap';
    const tools = new Toolchains(
      env,
      this.#home,
      hidden.map((path) => routeTo(path).real),
    );
    const git = findProgram('git', env);
    this.#toolchains = tools;
    // Found once, so that a link which a run leaves in a writable folder on PATH opens nothing to the next.
    this.#forWork = this.#base(tools.all());
    this.#forGit = this.#base([...tools.folders(), ...(git ? tools.of(git) : [])]);
  }

  /** For an agent, a hook or a verify command. */
  confine(cwd: string, { mounts, agent }: Access): Confinement {
    const { store, hidden } = this.policy;
    const cache = packageCache(join(store, 'cache'), this.#home, this.#toolchains.cargoHome);
    const all = [
      ...cache.mounts,
      ...(agent ? this.#toolchains.of(agent.executable).map((path) => read(path)) : []),
      ...this.#forWork,
      ...(agent?.files ? agentMounts(agent.files, this.#home, join(store, 'agents', agent.name)) : []),
      ...hidden.map(hide),
      ...mounts,
    ];
    return { wrapper: supervised(this.#bwrap, all, cwd), env: cache.env };
  }

  /** The words before one of our own git commands, which get fewer mounts because they are many. */
  gitWrapper(mounts: readonly Mount[]): string[] {
    return unsupervised(this.#bwrap, [...this.#forGit, ...this.policy.hidden.map(hide), ...mounts], '/');
  }

  #base(tools: readonly string[]): Mount[] {
    const { policy } = this;
    return [
      ...systemMounts(policy.env, this.#home),
      ...tools.map((path) => read(path)),
      ...this.#toolchains.credentials().map(hide),
      ...policy.read.map((path) => read(path)),
      ...policy.write.map((path) => write(path)),
    ];
  }
}
