// Imports nothing, so that the dashboard's pages can use it too.

/** `stopped` is by a shutdown, which is neither the agent's success nor its failure. */
export const ENDINGS = ['ok', 'error', 'timeout', 'stopped'] as const;
export type Ending = (typeof ENDINGS)[number];

/** How a recorded run ended. An exit code can mislead either way, so it counts only in records with no `outcome`. */
export function endingOf({ outcome, timed_out: timedOut, exit_code: code }: Readonly<Record<string, unknown>>): Ending {
  if (outcome === 'timeout' || outcome === 'stopped') return outcome;
  if (outcome !== undefined) return outcome === 'answered' ? 'ok' : 'error';
  return timedOut === true ? 'timeout' : code ? 'error' : 'ok';
}
