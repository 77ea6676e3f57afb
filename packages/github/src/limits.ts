import { GitHubError } from './errors.ts';

/** A page of a hundred comments, each as long as GitHub allows, is 26 MB. */
export const MAX_REPLY_BYTES = 64 * 2 ** 20;
export const MAX_LIST_PAGES = 500;
/** Counts only the fields that are kept. */
export const MAX_LIST_CHARACTERS = 128_000_000;

export function tooLarge(what: string, limit: string): GitHubError {
  return new GitHubError('too_large', `${what} is over the limit of ${limit}.`);
}
