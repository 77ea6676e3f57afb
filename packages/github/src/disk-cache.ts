import { createHmac, randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import * as v from 'valibot';
import { MAX_REPLY_BYTES } from './limits.ts';

const MAX_BYTES = 128 * 2 ** 20;
/** The folder is measured again each time that this share of the limit has been written. */
const SLACK = 1 / 16;
const BLOCK_BYTES = 4096;
const OUR_FILE = /^[\da-f]{64}\.gz(\.[\da-f]+)?$/;
/** GitHub puts a short-lived token into its description of a private repository. */
const CLONE_TOKEN = /"temp_clone_token":\s*"[^"]*"/g;

const heading = v.object({ etag: v.string(), link: v.optional(v.string()) });

export interface SavedReply extends v.InferOutput<typeof heading> {
  readonly body: string;
}

/**
 * Replies as GitHub sent them, so that any release can read them by its own schemas. Each is a gzip file, whose
 * checksum exposes damage, and is put in place whole. Nothing here throws: a reply that is lost costs one request.
 */
export class DiskCache {
  #written = Infinity;

  constructor(
    private readonly directory: string,
    /** Names the files, so that none is found without it. It cannot be had back from them. */
    private readonly secret: string,
    private readonly maxBytes = MAX_BYTES,
  ) {}

  load(url: string): SavedReply | undefined {
    const path = this.#pathOf(url);
    try {
      const text = gunzipSync(readFileSync(path), { maxOutputLength: MAX_REPLY_BYTES }).toString();
      const end = text.indexOf('\n');
      utimesSync(path, new Date(), new Date());
      return { ...v.parse(heading, JSON.parse(text.slice(0, end))), body: text.slice(end + 1) };
    } catch {
      return undefined;
    }
  }

  save(url: string, { etag, link, body }: SavedReply): void {
    const path = this.#pathOf(url);
    const draft = `${path}.${randomBytes(6).toString('hex')}`;
    const text = `${JSON.stringify({ etag, link })}\n${body.replaceAll(CLONE_TOKEN, '"temp_clone_token":null')}`;
    const content = gzipSync(text, { level: 1 });
    try {
      mkdirSync(this.directory, { recursive: true, mode: 0o700 });
      if (this.#written > this.maxBytes * SLACK) this.#trim();
      this.#written += onDisk(content.length);
      writeFileSync(draft, content, { mode: 0o600, flag: 'wx' });
      renameSync(draft, path);
    } catch {
      // A draft that is left behind is trimmed like any other file.
    }
  }

  /** Drops the files that have gone unused the longest, of whichever credential or process. */
  #trim(): void {
    this.#written = 0;
    const files = readdirSync(this.directory).flatMap((name) => {
      const path = join(this.directory, name);
      const stats = OUR_FILE.test(name) ? statSync(path, { throwIfNoEntry: false }) : undefined;
      return stats ? [{ path, size: onDisk(stats.size), usedAt: stats.mtimeMs }] : [];
    });
    let room = this.maxBytes * (1 - SLACK);
    for (const { path, size } of files.toSorted((a, b) => b.usedAt - a.usedAt)) {
      if ((room -= size) < 0) rmSync(path, { force: true });
    }
  }

  #pathOf(url: string): string {
    return join(this.directory, `${createHmac('sha256', this.secret).update(url).digest('hex')}.gz`);
  }
}

function onDisk(bytes: number): number {
  return Math.ceil(bytes / BLOCK_BYTES) * BLOCK_BYTES;
}
