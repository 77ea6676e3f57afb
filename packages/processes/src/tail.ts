import type { Readable } from 'node:stream';

/** Far more than is ever shown, so that a secret split by this cut is also cut from what is shown. */
const KEPT_CHARACTERS = 65_536;

/** Keeps the end of what the streams print, in bounded memory. */
export function tailOf(...streams: (Readable | null)[]): () => string {
  let text = '';
  for (const stream of streams) {
    stream?.setEncoding('utf8').on('data', (chunk: string) => {
      text = (text + chunk).slice(-KEPT_CHARACTERS);
    });
  }
  return () => text;
}
