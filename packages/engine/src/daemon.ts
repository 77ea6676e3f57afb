import { setTimeout as sleep } from 'node:timers/promises';
import { failedWith, REQUESTS_PER_POLL } from '@org/github';
import type { Pass, Scheduler } from '@org/scheduler';
import { Admission } from './admission.ts';
import { Connections } from './connect.ts';
import { messageOf, observe } from './events.ts';
import { Maintenance } from './maintenance/maintenance.ts';
import type { RepositorySetup } from './repository.ts';
import { ServedRepository } from './served-repository.ts';
import { POLL_INTERVAL } from './settings.ts';
import { Watcher, type Sighting } from './watcher.ts';

/** Half of GitHub's secondary limit, which leaves the other half for the work itself. */
const POLL_REQUESTS_PER_MINUTE = 450;
const SWEEP_REQUESTS_PER_POLL = 3;
const LONGEST_BACKOFF_MS = 60_000;
const LASTING_FAILURES = 3;
/** With `once`, a rate limit that ends within this time is waited out. */
const BRIEF_LIMIT_MS = 10_000;

const OWN_FILES_EVERY_MS = 5 * 60_000;
const SINK_PATIENCE_MS = 5000;

export interface DaemonOptions {
  readonly repositories: readonly RepositorySetup[];
  readonly scheduler: (pass: Pass) => Scheduler;
  /** Whether other hosts may take issues over. */
  readonly inFleet: boolean;
  /** Stops once nothing can move without waiting. */
  readonly once: boolean;
  readonly signal: AbortSignal;
  /** Is handed the way to say that some issues or pull requests have changed, without waiting for a poll. */
  readonly wakeUps?: (wake: Wake) => void;
}

/** `repo` is spelt as configured. With no numbers, its base is looked at. */
export type Wake = (repo: string, numbers: readonly number[]) => void;

/** Polls every repository, each on its own, until stopped. Resolves with whether all of them could be served. */
export async function serve(options: DaemonOptions): Promise<boolean> {
  const { repositories, once, signal } = options;
  const connections = new Connections(repositories);
  const maintenance = new Maintenance(connections, signal);
  await maintenance.lock.share(signal);

  const served = new Map<string, ServedRepository>();
  const admission = new Admission();
  const watchers = new Map<string, Watcher>();
  const scheduler = options.scheduler(
    admission.around(async ({ repo, issue }, turn) => {
      await maintenance.over();
      return (await served.get(repo)?.pass(issue, turn)) ?? { kind: 'retry', progressed: false };
    }),
  );
  const hintIn =
    (repo: string, reason: 'news' | 'routine') =>
    (issue: number): void => {
      admission.expect({ repo, issue }, reason);
      scheduler.hint({ repo, issue });
    };
  if (signal.aborted) void scheduler.stop();
  signal.addEventListener('abort', () => void scheduler.stop());
  options.wakeUps?.((repo, numbers) => scheduler.wake(repo, numbers));
  // A host that is drained or expelled must not go on trying to reach a repository.
  const ended = new AbortController();
  void scheduler.ended.then(() => ended.abort());
  const whileServing = { ...options, signal: AbortSignal.any([signal, ended.signal]) };

  const serveOne = async (setup: RepositorySetup): Promise<boolean> => {
    const { slug } = setup;
    const hint = hintIn(slug, 'news');
    const started = await keepTrying(setup, whileServing, 'first success', async () => {
      served.set(slug, await ServedRepository.start(await connections.connect(setup), hint));
    });
    const repo = served.get(slug)?.repo;
    if (!repo) return started;
    setup.log.about(slug).info('Serving.');
    if (options.inFleet) {
      const lookAfter = (): Promise<void> | undefined => served.get(slug)?.lookAfterOwnFiles(signal);
      await lookAfter();
      setInterval(() => void lookAfter(), OWN_FILES_EVERY_MS).unref();
    }
    let recovering: Promise<unknown> | undefined;
    return scheduler.lead(slug, {
      hear: (issue, note) =>
        watchers
          .get(slug)
          ?.hear(issue, note as Sighting)
          .forEach(hint),
      wake: (numbers) =>
        void watchers
          .get(slug)
          ?.concernedBy(numbers)
          .then((issues) => issues.forEach(hint)),
      watch(leading, resign) {
        const watcher = new Watcher(repo);
        watchers.set(slug, watcher);
        const poll = async (): Promise<void> => {
          const { changed, routine } = await watcher.poll();
          changed.forEach(hint);
          routine.forEach(hintIn(slug, 'routine'));
        };
        const stepDown = (): void => {
          resign?.();
          // Otherwise this host's health would show its last failed poll for ever.
          recovering ??= keepTrying(
            setup,
            whileServing,
            'first success',
            async () => void (await repo.github.labels()),
          ).finally(() => (recovering = undefined));
        };
        return keepTrying(
          setup,
          { ...options, signal: leading },
          once ? 'first success' : 'stop',
          poll,
          resign && stepDown,
        );
      },
    });
  };
  const tidying = new AbortController();
  const tidied = once ? undefined : maintenance.keepUp(scheduler, AbortSignal.any([signal, tidying.signal]));
  const results = await Promise.all(repositories.map(serveOne));
  tidying.abort();
  await (tidied ?? scheduler.idle());
  await scheduler.stop();
  if (once) await maintenance.runIfDue(scheduler);
  const deliveries = [...served.values()].flatMap(({ repo }) => [...repo.deliveries]);
  await Promise.race([Promise.all(deliveries), sleep(SINK_PATIENCE_MS, undefined, { ref: false })]);
  return results.every(Boolean) && (await scheduler.ended);
}

/** Repeats at the poll interval. Gives up only on a token that is refused from the start, which no waiting mends. */
async function keepTrying(
  setup: RepositorySetup,
  options: DaemonOptions,
  until: 'first success' | 'stop',
  attempt: () => Promise<void>,
  onLastingFailure?: () => void,
): Promise<boolean> {
  const { once, signal } = options;
  const log = setup.log.about(setup.slug);
  const intervalMs = intervalOf(setup, options);
  let failures = 0;
  let lastComplaint: string | undefined;

  while (!signal.aborted) {
    let delay = intervalMs;
    try {
      await attempt();
      observe(setup, (observer) => observer.polled(setup.slug));
      if (lastComplaint) log.info('Polling works again.');
      if (until === 'first success') return true;
      [failures, lastComplaint] = [0, undefined];
    } catch (error) {
      const limited = failedWith(error, 'rate_limited');
      const backoff = Math.max(intervalMs, Math.min(intervalMs * 2 ** failures++, LONGEST_BACKOFF_MS));
      delay = limited ? (error.retryAt ?? 0) - Date.now() : backoff;
      const isRefused = until === 'first success' && failedWith(error, 'unauthorized');
      const givesUp = once ? !limited || delay > BRIEF_LIMIT_MS : isRefused;
      const complaint = explain(error, setup.slug);
      observe(setup, (observer) => observer.polled(setup.slug, setup.redact(complaint)));
      // The client has announced a rate limit already, once for all repositories.
      if (givesUp || (!limited && complaint !== lastComplaint)) log.error(complaint);
      if (givesUp) return false;
      if (!limited) lastComplaint = complaint;
      if (!limited && failures >= LASTING_FAILURES) onLastingFailure?.();
    }
    await sleep(Math.max(delay, 0), undefined, { signal }).catch(() => {});
  }
  return true;
}

function intervalOf({ settings, github, paced }: RepositorySetup, { repositories }: DaemonOptions): number {
  const sharing = repositories.filter((other) => other.github.client === github.client).length;
  const floor = (sharing * (REQUESTS_PER_POLL + SWEEP_REQUESTS_PER_POLL) * 60) / POLL_REQUESTS_PER_MINUTE;
  return Math.max(settings.get(POLL_INTERVAL), paced ? floor : 0) * 1000;
}

function explain(error: unknown, slug: string): string {
  if (failedWith(error, 'gone')) return `GitHub has no repository ${slug} that the token can see. Check both.`;
  if (failedWith(error, 'unreachable')) return `${error.message} Check GITHUB_API_URL and the network.`;
  return messageOf(error);
}
