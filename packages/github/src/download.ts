import { GitHubError } from './errors.ts';

const TIMEOUT_MS = 120_000;
const KEPT_CHARACTERS = 262_144;

/** Reads a signed download link, which is on another host and so gets no token. Only the end is kept. */
export async function downloadTail(url: URL): Promise<string> {
  try {
    const { ok, status, body } = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!ok || !body) throw new GitHubError(status >= 500 ? 'unreachable' : 'gone', `A download answered ${status}.`);
    let tail = '';
    for await (const text of body.pipeThrough(new TextDecoderStream())) tail = (tail + text).slice(-KEPT_CHARACTERS);
    return tail;
  } catch (error) {
    // A firewall that lets only the API through must not keep a failure from being reported.
    throw error instanceof GitHubError ? error : new GitHubError('gone', `${url.host} cannot be reached.`);
  }
}
