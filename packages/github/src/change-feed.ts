import * as v from 'valibot';
import { digestOf, Feed, type Row } from './feed.ts';
import * as model from './models.ts';
import type { IssueRecord } from './models.ts';
import type { GitHubRepository } from './repository.ts';

const NEWEST_FIRST = 'sort=updated&direction=desc';
/** How long the issues feed may stand in for those that change with it. */
const STAND_IN_MS = 30_000;

/** At most, while nothing changes. */
export const REQUESTS_PER_POLL = 4;

export interface Changes {
  /** Issues and pull requests whose own row changed. */
  readonly issues: readonly IssueRecord[];
  /** Every issue or pull request that any feed saw change. */
  readonly numbers: ReadonlySet<number>;
}

export interface PollOptions {
  /** Nothing is under way, so only an issue's own row can matter. The other feeds catch up at the next full poll. */
  readonly quiet?: boolean;
}

/** What changed in a repository since the last poll. It is a hint: some changes show in no feed. */
export class ChangeFeed {
  readonly #issues: Feed<IssueRecord>;
  readonly #inline: Feed<Row>;
  /** These add only what leaves an issue's row alone, such as the edit of a comment. */
  readonly #details: readonly Feed<Row>[];
  #detailsReadAt = -Infinity;

  constructor(private readonly repository: GitHubRepository) {
    this.#issues = new Feed(repository, `issues?state=all&${NEWEST_FIRST}`, model.issue);
    this.#inline = new Feed(repository, `pulls/comments?${NEWEST_FIRST}`, digested(model.feedComment));
    this.#details = [
      new Feed(repository, `pulls?state=all&${NEWEST_FIRST}`, digested(model.pull)),
      new Feed(repository, `issues/comments?${NEWEST_FIRST}`, digested(model.feedComment)),
    ];
  }

  /** The first poll only marks the starting point. No feed advances unless all that were due were read. */
  async poll({ quiet = false }: PollOptions = {}): Promise<Changes> {
    const [issues, inline] = await Promise.all([this.#issues.read(), quiet ? undefined : this.#inline.read()]);
    // Whatever changed the issues feed has most likely changed these too, and each would be charged for old news.
    const standsIn = issues.rows.length > 0 && Date.now() - this.#detailsReadAt < STAND_IN_MS;
    const details = quiet || standsIn ? [] : await Promise.all(this.#details.map((feed) => feed.read()));

    const readings = [issues, ...(inline ? [inline] : []), ...details];
    for (const reading of readings) reading.advance();
    if (quiet) for (const feed of [this.#inline, ...this.#details]) feed.skipTo(this.repository.client.serverNow());
    if (quiet || !standsIn) this.#detailsReadAt = Date.now();
    return { issues: issues.rows, numbers: new Set(readings.flatMap(({ rows }) => rows.map((row) => row.number))) };
  }
}

/** Keeps of a row only what tells whether it has changed, since a page of comments can be megabytes. */
function digested<T extends Row>(schema: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, Row> {
  return v.pipe(
    schema,
    v.transform((row) => ({ number: row.number, updatedAt: row.updatedAt, digest: digestOf(row) })),
  );
}
