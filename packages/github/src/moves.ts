const IN_REPOSITORY = /^(.*?\/repos\/[^/]+\/[^/]+)(\/.*)?$/;
/** These are also redirected when only the issue has moved. */
const OF_ONE_ISSUE = /^\/issues\/(comments\/)?\d/;

/** Remembers where renamed repositories went, since a redirect costs quota even when what follows is a 304. */
export class Moves {
  readonly #roots = new Map<string, string>();

  learn(from: URL, to: URL): void {
    const [, root, rest = ''] = IN_REPOSITORY.exec(from.pathname) ?? [];
    if (!root || OF_ONE_ISSUE.test(rest) || !to.pathname.endsWith(rest)) return;
    const target = to.pathname.slice(0, to.pathname.length - rest.length);
    // Only an id is for ever: a name can be given back.
    if (to.origin === from.origin && /\/repositories\/\d+$/.test(target)) this.#roots.set(root, target);
  }

  apply(url: URL): URL {
    const [, root = '', rest = ''] = IN_REPOSITORY.exec(url.pathname) ?? [];
    const target = this.#roots.get(root);
    return target ? new URL(target + rest + url.search, url) : url;
  }
}
