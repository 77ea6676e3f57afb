import { createHash } from 'node:crypto';
import type * as v from 'valibot';
import * as model from './models.ts';
import type { IssueRecord } from './models.ts';
import type { GitHubRepository } from './repository.ts';

/** How far behind the newest row a feed is read again, since rows can turn up late. */
const OVERLAP_MS = 5 * 60_000;
const NEWEST_FIRST = 'sort=updated&direction=desc';

export const REQUESTS_PER_POLL = 4;

export interface Changes {
  /** Issues and pull requests whose own row changed. */
  readonly issues: readonly IssueRecord[];
  /** Every issue or pull request that any feed saw change. */
  readonly numbers: ReadonlySet<number>;
}

interface Row {
  readonly number: number;
  readonly updatedAt: number;
}

/** What changed in a repository since the last poll. It is a hint: some changes show in no feed. */
export class ChangeFeed {
  readonly #issues: Feed<IssueRecord>;
  readonly #others: readonly Feed<Row>[];

  constructor(repository: GitHubRepository) {
    this.#issues = new Feed(repository, `issues?state=all&${NEWEST_FIRST}`, model.issue);
    this.#others = [
      new Feed<Row>(repository, `pulls?state=all&${NEWEST_FIRST}`, model.pull),
      new Feed<Row>(repository, `issues/comments?${NEWEST_FIRST}`, model.feedComment),
      new Feed<Row>(repository, `pulls/comments?${NEWEST_FIRST}`, model.feedComment),
    ];
  }

  /** The first poll only marks the starting point. No feed advances unless all were read. */
  async poll(): Promise<Changes> {
    const [issues, ...others] = await Promise.all([this.#issues.read(), ...this.#others.map((feed) => feed.read())]);
    const changed = issues.advance();
    const rows = [...changed, ...others.flatMap((reading) => reading.advance())];
    return { issues: changed, numbers: new Set(rows.map((row) => row.number)) };
  }
}

class Feed<T extends Row> {
  #seen?: { readonly digests: ReadonlySet<string>; readonly horizon: number; readonly firstPage: T[] };

  constructor(
    private readonly repository: GitHubRepository,
    private readonly path: string,
    private readonly schema: v.GenericSchema<unknown, T>,
  ) {}

  async read(): Promise<{ advance(): T[] }> {
    const seen = this.#seen;
    const pages: T[][] = [];
    for await (const page of this.repository.client.pages(`${this.repository.path}/${this.path}`, this.schema)) {
      // The client hands back the same array for a 304.
      if (page === seen?.firstPage) return { advance: () => [] };
      pages.push(page);
      if (!seen || (page.at(-1)?.updatedAt ?? 0) < seen.horizon) break;
    }
    return {
      advance: () => {
        const rows = pages.flat().map((row) => ({ row, digest: digestOf(row) }));
        const horizon = (rows[0]?.row.updatedAt ?? 0) - OVERLAP_MS;
        this.#seen = { digests: new Set(rows.map(({ digest }) => digest)), horizon, firstPage: pages[0] ?? [] };
        if (!seen) return [];
        return rows
          .filter(({ row, digest }) => row.updatedAt >= seen.horizon && !seen.digests.has(digest))
          .map(({ row }) => row);
      },
    };
  }
}

/** Timestamps are whole seconds, so rows are compared by content. */
function digestOf(row: Row): string {
  return createHash('sha1').update(JSON.stringify(row)).digest('base64');
}
