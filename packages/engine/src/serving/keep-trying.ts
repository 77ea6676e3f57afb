import { setTimeout as sleep } from 'node:timers/promises';
import { failedWith, REQUESTS_PER_POLL } from '@org/github';
import { messageOf } from '@org/telemetry';
import { observe } from '../operator/events.ts';
import type { RepositorySetup } from '../repository.ts';
import { POLL_INTERVAL } from '../settings.ts';

/** Half of GitHub's secondary limit, which leaves the other half for the work itself. */
const POLL_REQUESTS_PER_MINUTE = 450;
const SWEEP_REQUESTS_PER_POLL = 3;
const LONGEST_BACKOFF_MS = 60_000;
const LASTING_FAILURES = 3;
/** With `once`, a rate limit that ends within this time is waited out. */
const BRIEF_LIMIT_MS = 10_000;

export interface Serving {
  readonly repositories: readonly RepositorySetup[];
  /** Stops once nothing can move without waiting. */
  readonly once: boolean;
  readonly signal: AbortSignal;
}

/** Repeats at the poll interval. Gives up only on a token that is refused from the start, which no waiting mends. */
export async function keepTrying(
  setup: RepositorySetup,
  options: Serving,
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

function intervalOf({ settings, github, paced }: RepositorySetup, { repositories }: Serving): number {
  const sharing = repositories.filter((other) => other.github.client === github.client).length;
  const floor = (sharing * (REQUESTS_PER_POLL + SWEEP_REQUESTS_PER_POLL) * 60) / POLL_REQUESTS_PER_MINUTE;
  return Math.max(settings.get(POLL_INTERVAL), paced ? floor : 0) * 1000;
}

function explain(error: unknown, slug: string): string {
  if (failedWith(error, 'gone')) return `GitHub has no repository ${slug} that the token can see. Check both.`;
  if (failedWith(error, 'unreachable')) return `${error.message} Check GITHUB_API_URL and the network.`;
  return messageOf(error);
}
