const REMEMBERED = 1000;

/** Which issues wait on which others. A change in one wakes the rest, so waiting costs no requests. */
export class Kinship {
  /** How each issue last saw its relatives. */
  readonly #views = new Map<number, Map<number, string>>();
  readonly #latest = new Map<number, { readonly standing: string; readonly at: number }>();

  isWaiting(issue: number): boolean {
    return this.#views.has(issue);
  }

  /** Gives `false` if a relative has changed since the pass that began at `since` looked at it. */
  remember(issue: number, seen: ReadonlyMap<number, string>, since: number): boolean {
    if (seen.size > 0) this.#views.set(issue, new Map(seen));
    else this.#views.delete(issue);
    return [...seen].every(([other, standing]) => {
      const latest = this.#latest.get(other);
      return !latest || latest.at < since || latest.standing === standing;
    });
  }

  /** The issues that saw this one otherwise than it stands now. */
  observe(number: number, standing: string): number[] {
    this.#latest.delete(number);
    this.#latest.set(number, { standing, at: Date.now() });
    const [oldest = 0] = this.#latest.keys();
    if (this.#latest.size > REMEMBERED) this.#latest.delete(oldest);

    const outdated = [...this.#views].filter(([, view]) => (view.get(number) ?? standing) !== standing);
    for (const [, view] of outdated) view.set(number, standing);
    return outdated.map(([issue]) => issue);
  }
}
