import { Git } from '@org/git';
import type { RepoEntry } from '../repos.ts';

/** The server that a clone's remote seems to be on. An SSH host may be only an alias. */
export async function serverOfRemote({ clone, remote }: RepoEntry): Promise<string | undefined> {
  const { stdout } = await new Git(clone).attempt(['config', '--get', `remote.${remote}.url`]);
  const address = stdout.toString().trim();
  const asUrl = address.includes('://') ? address : address.replace(/^([^/]+):/, 'ssh://$1/');
  if (!URL.canParse(asUrl)) return undefined;
  const { protocol, hostname, origin } = new URL(asUrl);
  if (/^((ssh|www)\.)?github\.com$/i.test(hostname)) return 'https://github.com';
  if (protocol.startsWith('http')) return origin;
  return hostname ? `https://${hostname}` : undefined;
}
