import type { Comment } from '@org/github';

/** Well under the second that a paced write may wait after its fresh read anyway. */
const FRESH_MS = 250;

/** A reading of the state comment that has only just come in, and so spares one commit a read of its own. */
export class RecentRead {
  #read?: Promise<{ readonly comment: Comment | undefined; readonly at: number } | undefined>;

  hold(read: Promise<Comment | undefined>): void {
    this.#read = read.then(
      (comment) => ({ comment, at: performance.now() }),
      () => undefined,
    );
  }

  async take(id: number): Promise<Comment | undefined> {
    const read = await this.#read;
    this.#read = undefined;
    return read?.comment?.id === id && performance.now() - read.at < FRESH_MS ? read.comment : undefined;
  }
}
