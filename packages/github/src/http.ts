import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { MAX_REPLY_BYTES, tooLarge } from './limits.ts';

const TIMEOUT_MS = 30_000;

interface Init {
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

/** As much of a `Response` as Octokit uses. */
interface WholeResponse {
  readonly url: string;
  readonly status?: number;
  readonly headers: Map<string, unknown>;
  readonly body: string;
  text(): Promise<string>;
  arrayBuffer(): Promise<ArrayBufferLike>;
}

/** Stands in for `fetch`, which would cost the daemon 60 MB and twice the CPU. It follows no redirect. */
export function leanFetch(url: string, { method, headers, body }: Init): Promise<WholeResponse> {
  let timer: NodeJS.Timeout;
  return new Promise<WholeResponse>((resolve, reject) => {
    const send = url.startsWith('https:') ? httpsRequest : httpRequest;
    const request = send(url, { method, headers: { ...headers, 'accept-encoding': 'gzip' } });
    const fail = (error: Error): void => {
      reject(error);
      request.destroy();
    };
    timer = setTimeout(() => fail(new Error(`no answer in ${TIMEOUT_MS / 1000} s`)), TIMEOUT_MS);
    request.on('error', fail).on('response', (response) => void whole(url, response).then(resolve, fail));
    request.end(body);
  }).finally(() => clearTimeout(timer));
}

/** Gives up as soon as the body passes the limit. It counts bytes after decompression. */
async function whole(url: string, response: IncomingMessage): Promise<WholeResponse> {
  const { statusCode: status, headers } = response;
  const isPacked = headers['content-encoding'] === 'gzip' && status !== 304 && status !== 204;
  // A failure of either stream ends the loop below.
  const source: Readable = isPacked ? pipeline(response, createGunzip(), () => {}) : response;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of source as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES)
      throw tooLarge(`GitHub's reply for ${new URL(url).pathname}`, `${MAX_REPLY_BYTES / 2 ** 20} MiB`);
    chunks.push(chunk);
  }
  const body = Buffer.concat(chunks).toString();
  return {
    url,
    status,
    headers: new Map(Object.entries(headers)),
    body,
    text: () => Promise.resolve(body),
    arrayBuffer: () => Promise.resolve(new TextEncoder().encode(body).buffer),
  };
}
