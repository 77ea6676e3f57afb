import { setTimeout as sleep } from 'node:timers/promises';
import type { Pass, Scheduler } from '@org/scheduler';
import { Admission } from './admission.ts';
import { Connections } from '../connect.ts';
import { keepTrying, type Serving } from './keep-trying.ts';
import { Maintenance } from '../maintenance/maintenance.ts';
import { pollerOf } from './poller.ts';
import type { RepositorySetup } from '../repository.ts';
import { ServedRepository } from './served-repository.ts';

const OWN_FILES_EVERY_MS = 5 * 60_000;
const SINK_PATIENCE_MS = 5000;

export interface DaemonOptions extends Serving {
  readonly scheduler: (pass: Pass) => Scheduler;
  /** Whether other hosts may take issues over. */
  readonly inFleet: boolean;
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
  if (!maintenance.lock.tryShare()) repositories[0]?.log.info('Waiting for a cleanup to end.');
  await maintenance.lock.share(signal);

  const served = new Map<string, ServedRepository>();
  const admission = new Admission();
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
    return scheduler.lead(slug, pollerOf(repo, whileServing, { news: hint, routine: hintIn(slug, 'routine') }));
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
