import { GitHubError, type GitHubFailure } from './errors.ts';

export const API_VERSION = '2022-11-28';

/** What can be deleted, or expire, by itself. */
const ONE_ITEM = /\/(issues|pulls|comments|runs|jobs)\/\d+(\/|$)/;
const IF_ALL_IS_GONE =
  `. Either the repository has its issues turned off, or GitHub has retired the API version ${API_VERSION}, ` +
  'and orchestrator needs an upgrade.';

type Detail = string | { readonly message?: string; readonly field?: string; readonly code?: string };

/** What a reply that is no success stands for. */
export function errorOf(method: string, path: string, reply: { status: number; message: string }): GitHubError {
  const { status } = reply;
  const message = `GitHub answered ${status} to ${method} ${path}: ${reply.message}`;
  if (status === 410 && !ONE_ITEM.test(path))
    return new GitHubError('refused', message + IF_ALL_IS_GONE, undefined, 410);
  return new GitHubError(failureOf(status), message, undefined, status);
}

/** GitHub's own words for a failure. Its `errors` are objects, sentences, or one sentence with no list around it. */
export function messageOf(body: unknown): string {
  const { message, errors } = (body ?? {}) as { message?: unknown; errors?: Detail | Detail[] };
  const causes = [errors ?? []]
    .flat()
    .map((detail) => (typeof detail === 'string' ? detail : (detail.message ?? `${detail.field} is ${detail.code}`)));
  return [typeof message === 'string' ? message : 'no explanation', ...causes].join(': ');
}

function failureOf(status: number): GitHubFailure {
  if (status === 404 || status === 410) return 'gone';
  return status >= 500 || status === 408 ? 'unreachable' : 'refused';
}
