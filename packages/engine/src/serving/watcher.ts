import { ChangeFeed, sameName, type IssueRecord } from '@org/github';
import { HostFiles } from '../host-files.ts';
import { Kinship } from './kinship.ts';
import { bareStages } from '../moving-over/labels.ts';
import { unknownStageOf } from '../plugins/unknown-stage.ts';
import { isAllowed, type Repository } from '../repository.ts';
import { DEPENDENCY_POLL_EVERY_N_TICKS, SWEEP_EVERY_N_TICKS } from '../settings.ts';
import { bareSpelling, workflowLabels } from '../snapshot/labels.ts';
import { standingOf } from '../snapshot/relatives.ts';
import { survey } from './survey.ts';
import { markingsOf, wouldBeTakenUp } from '../trust/listed.ts';

/** One issue costs about six free requests to look at, so the sweep takes one every other step. */
const STEPS_PER_ISSUE = 2;
const STEPS_PER_LISTING = 360;
/** A merge shows in the feeds, and is followed by a look at once. A direct push to the base shows in none. */
const POLLS_PER_BASE_CHECK = 3;
/** A second change within the same second moves no timestamp, so whatever changed is looked at once more. */
const ECHO_AFTER_MS = 1500;
const WEEK_MS = 7 * 86_400_000;
const CONVERSATION_MEMORY_MS = 30 * 86_400_000;

/** What a pass tells the watcher, which may be on another host. */
export interface Sighting {
  /** Whether the issue is under way. */
  readonly live: boolean;
  readonly pull?: number;
  /** How it looks to its relatives, and how those that it waits for looked to a pass that began at `since`. */
  readonly kin?: { readonly standing: string; readonly waitsFor: [number, string][]; readonly since: number };
}

export interface Findings {
  readonly changed: ReadonlySet<number>;
  /** These are only looked at to be sure, or can wait. */
  readonly routine: ReadonlySet<number>;
}

/** Finds the issues of one repository that deserve a pass: quickly by feeds, and surely by a slow sweep. */
export class Watcher {
  readonly #kinship = new Kinship();
  readonly #feed: ChangeFeed;
  /** Sweep turns that each waiting issue has let pass. */
  readonly #skipped = new Map<number, number>();
  /** Issues under way, each with its pull request. The first one is the next to be swept. */
  readonly #tracked = new Map<number, number | undefined>();
  readonly #echoes = new Map<number, number>();
  #polls = 0;
  #base?: string;

  constructor(private readonly repo: Repository) {
    this.#feed = new ChangeFeed(repo.github);
  }

  /** Takes in what a pass found, and gives the issues that deserve one because of it. */
  hear(issue: number, { live, pull, kin }: Sighting): number[] {
    if (live) this.#tracked.set(issue, pull);
    else for (const memory of [this.#tracked, this.#skipped]) memory.delete(issue);
    if (!kin) return [];
    const woken = this.#kinship.observe(issue, kin.standing);
    return this.#kinship.remember(issue, new Map(kin.waitsFor), kin.since) ? woken : [...woken, issue];
  }

  /** The issues that deserve a pass when these issues or pull requests have changed. */
  async concernedBy(numbers: readonly number[]): Promise<number[]> {
    if (numbers.length === 0) return this.#moved();
    return numbers.map((number) => [...this.#tracked].find(([, pull]) => pull === number)?.[0] ?? number);
  }

  async poll(): Promise<Findings> {
    const isFirst = this.#polls === 0;
    const step = this.#polls / Math.max(1, this.repo.settings.get(SWEEP_EVERY_N_TICKS));
    // The feeds' starting point comes before the first listing, so that nothing falls between the two.
    if (isFirst) await this.#feed.poll({ quiet: true });
    const lists = step % STEPS_PER_LISTING === 0;
    const listed = lists ? await this.#list() : [];
    const changed = isFirst ? [] : await this.#changed();
    const hasPulls = this.#withPulls().length > 0;
    const looksAtBranches = lists || (hasPulls && (changed.length > 0 || this.#polls % POLLS_PER_BASE_CHECK === 0));
    const moved = looksAtBranches ? await this.#moved(isFirst) : [];
    this.#polls++;

    const echoes = [...this.#echoes].filter(([, due]) => due <= Date.now()).map(([issue]) => issue);
    for (const issue of echoes) this.#echoes.delete(issue);
    for (const issue of changed) this.#echoes.set(issue, Date.now() + ECHO_AFTER_MS);
    const swept = step % STEPS_PER_ISSUE === 0 ? this.#nextToSweep() : [];
    const routine = new Set([...listed, ...moved, ...echoes, ...swept].filter((issue) => !changed.includes(issue)));
    return { changed: new Set(changed), routine };
  }

  #withPulls(): number[] {
    return [...this.#tracked].flatMap(([issue, pull]) => (pull ? [issue] : []));
  }

  async #changed(): Promise<number[]> {
    const { issues, numbers } = await this.#feed.poll({ quiet: this.#tracked.size === 0 });
    const touched = [...this.#tracked].filter(([issue, pull = 0]) => numbers.has(issue) || numbers.has(pull));
    const arrived = issues.filter((record) => this.#concerns(record)).map(({ number }) => number);
    const kin = issues.flatMap((record) => this.#kinship.observe(record.number, standingOf(this.repo, record)));
    return [...arrived, ...kin, ...touched.map(([issue]) => issue)].toSorted((a, b) => a - b);
  }

  /** The issues whose branch or base has moved. The other changes of this poll must not be lost to a failure. */
  async #moved(wasJustListed = false): Promise<number[]> {
    const { branches } = this.repo;
    const before = this.#base;
    const { base = before, moved = [] } = wasJustListed
      ? { base: branches.base }
      : ((await branches.list().catch(() => undefined)) ?? {});
    this.#base = base;
    if (!base || base === before) return moved.filter((issue) => this.#tracked.has(issue));
    await survey(this.repo, base);
    return this.#withPulls();
  }

  /** Every issue that may need work and is not tracked yet. */
  async #list(): Promise<number[]> {
    const { github, registry, hostDirectory } = this.repo;
    const endable = registry.stages.flatMap(({ label, traits }) =>
      label && (traits.delivering || traits.mayOwe) ? [label] : [],
    );
    const conversations = registry.stages.flatMap(({ label, traits }) => (label && traits.converses ? [label] : []));
    // A repository may have years of closed questions. In whole weeks, so that the request stays a conditional one.
    const since = new Date(
      Math.floor((github.client.serverNow() - CONVERSATION_MEMORY_MS) / WEEK_MS) * WEEK_MS,
    ).toISOString();
    const present = await github.labels();
    const bare = present.filter((name) => endable.some((label) => sameName(name, bareSpelling(label) ?? '')));
    const lists = await Promise.all([
      github.issues({ state: 'open' }),
      ...[...endable, ...bare].map((labels) => github.issues({ state: 'closed', labels })),
      ...conversations.map((labels) => github.issues({ state: 'closed', labels, since })),
    ]);
    const found = lists.flat().filter((record) => this.#concerns(record));
    const numbers = [...found.map(({ number }) => number), ...HostFiles.issuesIn(hostDirectory)];
    return numbers.filter((issue) => !this.#tracked.has(issue));
  }

  #concerns(record: IssueRecord): boolean {
    const { repo } = this;
    if (record.isPull) return markingsOf(repo, record).length > 0;
    const named = workflowLabels(repo.registry, record).flatMap((label) => repo.registry.stageOf(label) ?? []);
    // A bare label is ours only beside a state comment, so not on an issue with no comments.
    const stages = [...named, ...(record.commentCount === 0 ? [] : bareStages(repo, record))];
    const mayHaveState = record.commentCount !== 0;
    if (!record.open)
      return stages.some(({ traits }) => traits.delivering || (mayHaveState && (traits.mayOwe || traits.converses)));
    if (unknownStageOf(repo, record)) return mayHaveState || isAllowed(repo, record.author);
    // One that is reopened and has lost its label may be asking for a restart, whoever filed it.
    if (record.reopened && named.length === 0 && mayHaveState) return true;
    return wouldBeTakenUp(repo, record) || stages.some(({ traits }) => !traits.terminal);
  }

  #nextToSweep(): number[] {
    const [first] = this.#tracked;
    if (!first) return [];
    this.#tracked.delete(first[0]);
    this.#tracked.set(...first);
    const [issue] = first;
    const skipped = (this.#skipped.get(issue) ?? 0) + 1;
    const isDue = !this.#kinship.isWaiting(issue) || skipped >= this.repo.settings.get(DEPENDENCY_POLL_EVERY_N_TICKS);
    this.#skipped.set(issue, isDue ? 0 : skipped);
    return isDue ? [issue] : [];
  }
}
