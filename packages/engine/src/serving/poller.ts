import type { Poller } from '@org/scheduler';
import { keepTrying, type Serving } from './keep-trying.ts';
import type { Repository } from '../repository.ts';
import { Watcher, type Sighting } from './watcher.ts';

/** How an issue is given a pass, by why it gets one. */
type Hints = Readonly<Record<'news' | 'routine', (issue: number) => void>>;

/** Polls a repository whenever this host has that turn. Each turn has a new watcher, and so begins with a full listing. */
export function pollerOf(repo: Repository, serving: Serving, hints: Hints): Poller {
  let current: Watcher | undefined;
  let recovering: Promise<unknown> | undefined;
  const probe = async (): Promise<void> => void (await repo.github.labels());

  return {
    hear: (issue, note) => current?.hear(issue, note as Sighting).forEach(hints.news),
    wake: (numbers) => void current?.concernedBy(numbers).then((issues) => issues.forEach(hints.news)),

    watch(signal, resign) {
      const watcher = (current = new Watcher(repo));
      const poll = async (): Promise<void> => {
        const { changed, routine } = await watcher.poll();
        changed.forEach(hints.news);
        routine.forEach(hints.routine);
      };
      const stepDown = (): void => {
        resign?.();
        // Otherwise this host's health would show its last failed poll for ever.
        recovering ??= keepTrying(repo, serving, 'first success', probe).finally(() => (recovering = undefined));
      };
      return keepTrying(
        repo,
        { ...serving, signal },
        serving.once ? 'first success' : 'stop',
        poll,
        resign && stepDown,
      );
    },
  };
}
