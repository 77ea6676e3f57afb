import type { IncomingRequest, LoggedRequest } from '@org/local-forge';

export interface Traffic {
  /** Requests to the API. Git's are not among them. */
  readonly all: number;
  /** Every one but a 304. */
  readonly charged: number;
  readonly writes: number;
  readonly polls: number;
}

/** Every poll of a repository reads the first page of its issues feed, once. */
export function isPoll({ path, query }: IncomingRequest): boolean {
  return path.endsWith('/issues') && query.includes('sort=updated') && !/[?&]page=/.test(query);
}

export function trafficOf(requests: readonly LoggedRequest[]): Traffic {
  const api = requests.filter(({ kind }) => kind === 'api');
  return {
    all: api.length,
    charged: api.filter(({ status }) => status !== 304).length,
    writes: api.filter(({ write }) => write).length,
    polls: api.filter(isPoll).length,
  };
}

/** One line for each route and status, the commonest first. */
export function byRoute(requests: readonly LoggedRequest[]): string[] {
  const counts = new Map<string, number>();
  for (const request of requests) {
    const line = `${request.status} ${request.method} ${routeOf(request)}`;
    counts.set(line, (counts.get(line) ?? 0) + 1);
  }
  return [...counts].toSorted(([, a], [, b]) => b - a).map(([line, count]) => `${String(count).padStart(8)}  ${line}`);
}

function routeOf({ kind, path, query }: IncomingRequest): string {
  if (kind === 'git') return `git ${path.replace(/^.*\.git\//, '')}${query}`;
  const route = path
    .replace(/^\/repos\/[^/]+\/[^/]+/, '…')
    .replace(/\/labels\/.+/, '/labels/:name')
    .replace(/\/[\da-f]{40}/, '/:sha')
    .replaceAll(/\/\d+/g, '/:n');
  return query.includes('sort=updated') ? `${route} (feed)` : route;
}
