import { timestamp } from '@org/registry';
import type { Health, RepositoryHealth } from '@org/telemetry';

/** How this process's polling is going. */
export class Pulse {
  readonly #started = timestamp(performance.timeOrigin);
  readonly #repositories = new Map<string, RepositoryHealth>();
  #onNews: (() => void) | undefined;

  constructor(private readonly host: string) {}

  /** Names the repositories that are to be polled. News is a first poll, or a problem that comes, changes or goes. */
  follow(repos: readonly string[], onNews: () => void): void {
    for (const repo of repos) this.#repositories.set(repo, { repo });
    this.#onNews = onNews;
  }

  polled(repo: string, problem: string | undefined): void {
    const before = this.#repositories.get(repo);
    this.#repositories.set(repo, { repo, last_poll: timestamp(Date.now()), problem });
    if (!before?.last_poll || before.problem !== problem) this.#onNews?.();
  }

  health(): Health {
    const repositories = [...this.#repositories.values()];
    return {
      ok: repositories.every(({ problem }) => problem === undefined),
      pid: process.pid,
      host: this.host,
      started: this.#started,
      at: timestamp(Date.now()),
      repositories,
    };
  }
}
