import { createHash } from 'node:crypto';
import type * as v from 'valibot';
import type { GitHubRepository } from './repository.ts';

/** Rows can turn up late, so one that is this much older than the newest still counts as a change. */
const OVERLAP_MS = 5 * 60_000;
/** A further page is read for rows that are this late. In a busy repository every page has changed, and is charged. */
const PAGING_OVERLAP_MS = 10_000;

export interface Row {
  readonly number: number;
  readonly updatedAt: number;
}

export interface FeedReading<T> {
  /** Those that have changed. */
  readonly rows: readonly T[];
  /** Until this is called, the next reading has them again. */
  advance(): void;
}

interface Seen<T> {
  readonly digests: ReadonlySet<string>;
  /** The time of the newest row. */
  readonly newest: number;
  readonly firstPage?: T[];
}

/** One of GitHub's lists, in the order of change, and how far it has been read. */
export class Feed<T extends Row> {
  #seen?: Seen<T>;
  #skippedTo = 0;

  constructor(
    private readonly repository: GitHubRepository,
    private readonly path: string,
    private readonly schema: v.GenericSchema<unknown, T>,
  ) {}

  /** Says that nothing mattered until now, so that weeks of rows are not paged through at the next reading. */
  skipTo(serverTime: number): void {
    this.#seen ??= { digests: new Set(), newest: serverTime };
    this.#skippedTo = serverTime - OVERLAP_MS;
  }

  async read(): Promise<FeedReading<T>> {
    const seen = this.#seen;
    const pagesBackTo = seen ? Math.max(seen.newest - PAGING_OVERLAP_MS, this.#skippedTo) : Infinity;
    const pages: T[][] = [];
    for await (const page of this.repository.client.pages(`${this.repository.path}/${this.path}`, this.schema)) {
      // The client hands back the same array for a 304.
      if (page === seen?.firstPage) return { rows: [], advance() {} };
      pages.push(page);
      if ((page.at(-1)?.updatedAt ?? 0) < pagesBackTo) break;
    }
    const rows = new Map(pages.flat().map((row) => [digestOf(row), row]));
    const isNews = ([digest, row]: [string, T]): boolean =>
      seen !== undefined && row.updatedAt >= seen.newest - OVERLAP_MS && !seen.digests.has(digest);
    const [firstPage = []] = pages;
    return {
      rows: [...rows].filter(isNews).map(([, row]) => row),
      advance: () => {
        this.#seen = { digests: new Set(rows.keys()), newest: firstPage[0]?.updatedAt ?? 0, firstPage };
      },
    };
  }
}

/** Timestamps are whole seconds, so rows are compared by content. */
export function digestOf(row: Row): string {
  return createHash('sha1').update(JSON.stringify(row)).digest('base64');
}
