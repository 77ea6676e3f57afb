import { createHash } from 'node:crypto';
import { nameOf, type IssueKey } from '@org/scheduler';
import type { SharedBoard } from '@org/scheduler-temporal';
import type { Board, Card } from '@org/telemetry';

const MAX_WHY = 200;

/** A title is part of every prompt, so only its digest travels. */
type SharedCard = Omit<Card, 'repo' | 'issue' | 'title'> & { readonly titleDigest?: string };

/** Puts the other hosts' cards on this host's board, and gives them its own. */
export class MirroredBoard implements SharedBoard {
  /** The digest that each issue's title was last asked of GitHub for. */
  readonly #asked = new Map<string, string>();
  #reading: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly board: Board,
    private readonly titleOf: (key: IssueKey) => Promise<string>,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  read(key: IssueKey): SharedCard | undefined {
    const posted = this.board.card(key.repo, key.issue);
    if (!posted) return undefined;
    const { repo: _repo, issue: _issue, at: _at, title, ...card } = posted;
    // A failure may quote anything: a file, a command's output, a comment.
    const why = card.status === 'failing' ? `see the log on ${card.host}` : card.why.slice(0, MAX_WHY);
    return { ...card, why, titleDigest: title ? digestOf(title) : undefined };
  }

  write(key: IssueKey, shared: unknown): void {
    try {
      if (shared) this.#show(key, shared as SharedCard);
      else this.board.drop(key.repo, key.issue);
    } catch (error) {
      this.onFailure(error);
    }
  }

  #show(key: IssueKey, { titleDigest, ...card }: SharedCard): void {
    const { repo, issue } = key;
    const title = this.board.card(repo, issue)?.title ?? '';
    this.board.show({ repo, issue, title, ...card });
    if (!titleDigest || [digestOf(title), this.#asked.get(nameOf(key))].includes(titleDigest)) return;
    this.#asked.set(nameOf(key), titleDigest);
    // One at a time, so that a host which joins a busy fleet sends no burst.
    this.#reading = this.#reading
      .then(() => this.#retitle(key))
      .catch((error: unknown) => {
        this.#asked.delete(nameOf(key));
        this.onFailure(error);
      });
  }

  async #retitle(key: IssueKey): Promise<void> {
    const title = await this.titleOf(key);
    const posted = this.board.card(key.repo, key.issue);
    if (!posted) return;
    const { at: _, ...card } = posted;
    this.board.show({ ...card, title });
  }
}

function digestOf(title: string): string {
  return createHash('sha256').update(title).digest('hex').slice(0, 8);
}
