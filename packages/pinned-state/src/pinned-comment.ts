import { applyChanges, ownedKeys, type Change, type State } from './change.ts';
import { decode, encode, MAX_BODY_LENGTH, sameValue } from './codec.ts';

export interface StoredComment {
  readonly id: number;
  readonly body: string;
}

/** The comments of one thread that our own account wrote. Every method throws when it gets no clear answer. */
export interface CommentStore {
  list(): Promise<readonly StoredComment[]>;
  /** Gives `undefined` if the comment is gone. */
  get(id: number): Promise<StoredComment | undefined>;
  create(body: string): Promise<StoredComment>;
  update(id: number, body: string): Promise<StoredComment>;
}

/** State that can be built on. It has no `id` until the first commit creates the comment. */
export interface Pinned {
  readonly id?: number;
  readonly state: State;
}

export interface Damaged {
  readonly id: number;
  readonly problem: string;
}

export type Refusal =
  | { readonly reason: 'replaced' | 'damaged' | 'stale' }
  | { readonly reason: 'moved'; readonly key: string }
  | { readonly reason: 'overflow'; readonly length: number };

export type CommitResult =
  | { readonly kind: 'committed'; readonly pinned: Pinned }
  | ({ readonly kind: 'refused' } & Refusal)
  | { readonly kind: 'unconfirmed'; readonly cause: unknown };

/** Rises with every commit, so that a reading which lags a write can be told from a current one. */
export function revisionOf(state: State): number {
  return typeof state['rev'] === 'number' ? state['rev'] : 0;
}

/** Picks the state out of our own comments. Of several, the lowest id counts. */
export function findState(marker: string, comments: readonly StoredComment[]): Pinned | Damaged {
  for (const { id, body } of comments.toSorted((a, b) => a.id - b.id)) {
    const decoded = decode(marker, body);
    if (decoded) return { id, ...decoded };
  }
  return { state: {} };
}

export class PinnedComment {
  constructor(
    private readonly marker: string,
    private readonly store: CommentStore,
  ) {
    if (!/^[\w.:-]+$/.test(marker) || marker.startsWith('-')) {
      throw new Error(`${JSON.stringify(marker)} cannot mark a comment. Use one word, such as "my-tool-state".`);
    }
  }

  async read(): Promise<Pinned | Damaged> {
    return this.find(await this.store.list());
  }

  holdsState(comment: StoredComment): boolean {
    return decode(this.marker, comment.body) !== undefined;
  }

  revisionIn(comment: StoredComment): number {
    const found = this.find([comment]);
    return 'state' in found ? revisionOf(found.state) : 0;
  }

  find(comments: readonly StoredComment[]): Pinned | Damaged {
    return findState(this.marker, comments);
  }

  /** How many characters the comment could still take with this state in it. Negative if it does not fit. */
  room(state: State): number {
    return MAX_BODY_LENGTH - encode(this.marker, state).length;
  }

  /**
   * Lays `changes`, decided on `base`, over a fresh read. `requires` names further keys that the decision rests on.
   * Throws if that read fails, in which case nothing was written.
   */
  async commit(base: Pinned, changes: readonly Change[], requires: readonly string[] = []): Promise<CommitResult> {
    const fresh = await this.#reread(base);
    if (fresh.id !== base.id) return { kind: 'refused', reason: 'replaced' };
    if ('problem' in fresh) return { kind: 'refused', reason: 'damaged' };
    if (revisionOf(fresh.state) < revisionOf(base.state)) return { kind: 'refused', reason: 'stale' };

    const key = [...requires, ...ownedKeys(changes)].find((name) => !sameValue(fresh.state[name], base.state[name]));
    if (key !== undefined) return { kind: 'refused', reason: 'moved', key };

    const changed = applyChanges(fresh.state, changes);
    if (sameValue(changed, fresh.state)) return { kind: 'committed', pinned: fresh };

    const state = { ...changed, rev: revisionOf(fresh.state) + 1 };
    const body = encode(this.marker, state);
    if (body.length > MAX_BODY_LENGTH) return { kind: 'refused', reason: 'overflow', length: body.length };
    try {
      const saved = await (fresh.id === undefined ? this.store.create(body) : this.store.update(fresh.id, body));
      if (saved.body !== body) throw new Error('The server stored a different body from the one sent.');
      return { kind: 'committed', pinned: { id: saved.id, state } };
    } catch (cause) {
      return { kind: 'unconfirmed', cause };
    }
  }

  async #reread(base: Pinned): Promise<Pinned | Damaged> {
    if (base.id === undefined) return this.read();
    const comment = await this.store.get(base.id);
    return this.find(comment ? [comment] : []);
  }
}
