import { GitHubError } from './errors.ts';

/** A page of a hundred comments, each as long as GitHub allows, is 26 MB. */
export const MAX_REPLY_BYTES = 64 * 2 ** 20;
export const MAX_LIST_PAGES = 500;
/** Counts only the fields that are kept. */
export const MAX_LIST_CHARACTERS = 128_000_000;

export function tooLarge(what: string, limit: string): GitHubError {
  return new GitHubError('too_large', `${what} is over the limit of ${limit}.`);
}

/** A `fetch` that hangs up as soon as a body passes the limit. It counts bytes after decompression. */
export async function boundedFetch(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  if (!response.body) return response;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES)
      throw tooLarge(`GitHub's reply for ${new URL(url).pathname}`, `${MAX_REPLY_BYTES / 2 ** 20} MiB`);
    chunks.push(chunk);
  }
  return new Response(Buffer.concat(chunks), response);
}
