/**
 * Lets callers share a read, but only one that has yet to begin. One that is under way may have been answered before
 * the caller's own write, or before the change that woke it, so they wait for it and share the next.
 */
export class SharedReads<T> {
  readonly #latest = new Map<string, { readonly result: Promise<T>; hasBegun: boolean }>();

  read(key: string, send: () => Promise<T>): Promise<T> {
    const before = this.#latest.get(key);
    if (before && !before.hasBegun) return before.result;

    const begin = async (): Promise<T> => {
      entry.hasBegun = true;
      try {
        return await send();
      } finally {
        if (this.#latest.get(key) === entry) this.#latest.delete(key);
      }
    };
    const entry = { result: Promise.resolve(before?.result).then(begin, begin), hasBegun: false };
    this.#latest.set(key, entry);
    return entry.result;
  }
}
