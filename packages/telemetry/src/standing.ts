import type { PostedCard } from './board.ts';
import type { readHealth } from './health.ts';

/** The cards that are still true, given the last daemon. One that was killed had no time to take back a run. */
export function asTheyStand(cards: readonly PostedCard[], daemon: ReturnType<typeof readHealth>): PostedCard[] {
  // A card that changed after the start is some other daemon's, which shares the log folder.
  const isServed = ({ repo, at }: PostedCard): boolean =>
    !daemon ||
    daemon.repositories.some((served) => served.repo === repo) ||
    Date.parse(at) > Date.parse(daemon.started);
  return cards
    .filter(isServed)
    .map((card) =>
      daemon?.running || card.status !== 'running'
        ? card
        : { ...card, status: 'waiting', why: 'the daemon stopped during a run', running: undefined },
    );
}
