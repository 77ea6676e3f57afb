import { sameName } from '../model/records.ts';
import type { Reply, Services } from './route.ts';

const IN_REPOSITORY = /^\/(?:repos\/([^/]+\/[^/]+)|repositories\/(\d+))(\/.*)?$/;

/** Where a path has moved to, or else the path as the routes spell it. GitHub redirects to a repository's id. */
export function locate({ repositories }: Services, path: string): { path: string; moved?: true } {
  const [matched, slug, id, rest = ''] = IN_REPOSITORY.exec(path) ?? [];
  if (!matched) return { path };
  const { state } = (slug ? repositories.get(slug) : repositories.byId(Number(id))).store;
  if (slug && !sameName(slug, state.slug)) return { path: `/repositories/${state.id}${rest}`, moved: true };

  const [, number, below = ''] = /^\/issues\/(\d+)(\/.*)?$/.exec(rest) ?? [];
  const left = state.transfers.find((transfer) => transfer.number === Number(number));
  if (left) return { path: `/repositories/${left.repositoryId}/issues/${left.newNumber}${below}`, moved: true };
  return { path: `/repos/${slug ?? state.slug}${rest}` };
}

export function redirect(method: string, location: string): Reply {
  return {
    status: method === 'GET' ? 301 : 307,
    headers: { location },
    body: { message: 'Moved Permanently', url: location },
  };
}
