// What a clone says about itself.
import { Git } from '@org/git';
import { parseSlug, type RepoEntry } from './repos.ts';

export async function topOf(directory: string): Promise<string | undefined> {
  const result = await new Git(directory).attempt(['rev-parse', '--show-toplevel']);
  return result.ok ? result.stdout.toString().trimEnd() : undefined;
}

export async function slugOf(clone: string, remote: string): Promise<string | undefined> {
  const url = await addressOf(clone, remote);
  const [, slug] = /^(?:(?:https?|ssh|git):\/\/[^/]+\/|[^/]+:)([^/]+\/[^/]+?)(?:\.git)?\/?$/.exec(url) ?? [];
  try {
    return slug && parseSlug(slug);
  } catch {
    return undefined;
  }
}

export async function defaultBranchOf(clone: string, remote: string): Promise<string> {
  const git = new Git(clone);
  const prefix = `refs/remotes/${remote}/`;
  const listing = await git.text([
    'for-each-ref',
    '--format=%(if)%(symref)%(then)%(symref)%(else)%(refname)%(end)',
    ...['HEAD', 'main', 'master'].map((name) => prefix + name),
  ]);
  return (
    listing.split('\n', 1)[0]?.slice(prefix.length) ||
    ((await git.query(['symbolic-ref', '--quiet', '--short', 'HEAD'])) ?? 'main')
  );
}

/** The server that a clone's remote seems to be on. An SSH host may be only an alias. */
export async function serverOfRemote({ clone, remote }: RepoEntry): Promise<string | undefined> {
  const address = await addressOf(clone, remote);
  const asUrl = address.includes('://') ? address : address.replace(/^([^/]+):/, 'ssh://$1/');
  if (!URL.canParse(asUrl)) return undefined;
  const { protocol, hostname, origin } = new URL(asUrl);
  if (/^((ssh|www)\.)?github\.com$/i.test(hostname)) return 'https://github.com';
  if (protocol.startsWith('http')) return origin;
  return hostname ? `https://${hostname}` : undefined;
}

async function addressOf(clone: string, remote: string): Promise<string> {
  return (await new Git(clone).attempt(['config', '--get', `remote.${remote}.url`])).stdout.toString().trim();
}
