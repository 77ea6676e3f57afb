import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Card } from './card.ts';

/** `at` is when the card last changed. */
export type PostedCard = Card & { readonly at: string };

/** One file for each issue, written by the daemon, so that looking costs no request and needs no daemon. */
export class Board {
  readonly directory: string;

  constructor(logDirectory: string) {
    this.directory = join(logDirectory, 'board');
  }

  show(card: Card): void {
    const { at: _, ...before } = this.card(card.repo, card.issue) ?? {};
    if (JSON.stringify(before) === JSON.stringify(card)) return;
    mkdirSync(this.directory, { recursive: true, mode: 0o700 });
    const posted: PostedCard = { ...card, at: new Date().toISOString() };
    writeFileAtomic.sync(this.#path(card.repo, card.issue), JSON.stringify(posted), { fsync: false });
  }

  drop(repo: string, issue: number): void {
    rmSync(this.#path(repo, issue), { force: true });
  }

  card(repo: string, issue: number): PostedCard | undefined {
    return read(this.#path(repo, issue));
  }

  cards(): PostedCard[] {
    const names = existsSync(this.directory) ? readdirSync(this.directory) : [];
    return names.filter((name) => name.endsWith('.json')).flatMap((name) => read(join(this.directory, name)) ?? []);
  }

  #path(repo: string, issue: number): string {
    return join(this.directory, `${encodeURIComponent(repo)}@${issue}.json`);
  }
}

/** A card that is gone or torn is written again at the issue's next pass. */
function read(path: string): PostedCard | undefined {
  try {
    return JSON.parse(readFileSync(path, 'utf8')) as PostedCard;
  } catch {
    return undefined;
  }
}
