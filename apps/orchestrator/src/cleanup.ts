import { cleanUp, type Swept } from '@org/engine';
import type { Host } from './host.ts';
import { print } from './terminal.ts';

/** One cleanup of every repository, with a line for each issue that has something left. */
export async function cleanupCommand({ repositories, signal }: Host, dryRun: boolean): Promise<number> {
  const results = await cleanUp(repositories, { dryRun, signal });
  const line = ({ repo, issue, outcome, reason }: Swept): string => {
    const words = {
      cleaned: dryRun ? 'would be removed' : 'removed',
      retained: `kept (${reason})`,
      failed: `failed (${reason})`,
    };
    return `${repo}${issue ? `#${issue}` : ''}: ${words[outcome]}`;
  };
  const lines = results?.map(line) ?? [
    'Nothing was done, since a daemon is running on this host. It cleans up by itself.',
  ];
  print(lines.join('\n') || 'Nothing is left to clean up.');
  return results?.some(({ outcome }) => outcome === 'failed') ? 1 : 0;
}
