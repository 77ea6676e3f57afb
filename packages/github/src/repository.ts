import * as v from 'valibot';
import type { GitHubClient } from './client.ts';
import { GitHubError, unlessGone } from './errors.ts';
import * as model from './models.ts';
import type { Comment, InlineComment, IssueEvent, IssueRecord, Pull, Review } from './models.ts';

export interface LabelDefinition {
  readonly name: string;
  readonly color: string;
  readonly description: string;
}

export interface NewIssue {
  readonly title: string;
  readonly body: string;
  readonly labels: readonly string[];
}

export interface PullEdit {
  readonly body?: string;
  readonly state?: 'closed';
}

export interface NewPull {
  readonly title: string;
  readonly body: string;
  readonly head: string;
  readonly base: string;
}

/** The endpoints of one repository. */
export class GitHubRepository {
  readonly path: string;
  #currentSlug: string;

  constructor(
    readonly client: GitHubClient,
    readonly slug: string,
    private readonly onRename?: (slug: string) => void,
  ) {
    this.path = `/repos/${slug}`;
    this.#currentSlug = slug;
  }

  /** What GitHub last called the repository. `slug` stays as configured, since branches and folders are named by it. */
  get currentSlug(): string {
    return this.#currentSlug;
  }

  async describe(): Promise<{ readonly id: number; readonly private?: boolean }> {
    const repository = await this.client.get(this.path, model.repository);
    const slug = slugIn(repository.url);
    if (slug && !model.sameName(slug, this.#currentSlug)) {
      this.#currentSlug = slug;
      this.onRename?.(slug);
    }
    return repository;
  }

  labels(): Promise<string[]> {
    return this.client.list(`${this.path}/labels`, model.label);
  }

  async createLabel(label: LabelDefinition): Promise<void> {
    await this.client.write({ method: 'POST', url: `${this.path}/labels`, body: label }, model.label);
  }

  /** Every issue that has the label keeps it, under its new name. */
  async renameLabel(from: string, to: string): Promise<void> {
    const url = `${this.path}/labels/${encodeURIComponent(from)}`;
    await this.client.write({ method: 'PATCH', url, body: { new_name: to } }, model.label);
  }

  /** Includes pull requests, as GitHub does. */
  issues(filter: { state: 'open' | 'closed' | 'all'; labels?: string; since?: string }): Promise<IssueRecord[]> {
    const query = new URLSearchParams({ ...filter, sort: 'created', direction: 'asc' });
    return this.client.list(`${this.path}/issues?${query.toString()}`, model.issue);
  }

  /** Open or closed, oldest first, without pull requests. GitHub keeps whole seconds, so all of that second counts. */
  async issuesCreatedSince(epochMs: number): Promise<IssueRecord[]> {
    const from = Math.floor(epochMs / 1000) * 1000;
    // By number, since an issue that is opened between two pages repeats a row.
    const found = new Map<number, IssueRecord>();
    const newestFirst = `${this.path}/issues?state=all&sort=created&direction=desc`;
    for await (const page of this.client.pages(newestFirst, model.issue)) {
      for (const issue of page) if (issue.createdAt >= from && !issue.isPull) found.set(issue.number, issue);
      if (page.some((issue) => issue.createdAt < from)) break;
    }
    return [...found.values()].toSorted((a, b) => a.createdAt - b.createdAt || a.number - b.number);
  }

  createIssue(issue: NewIssue): Promise<IssueRecord> {
    return this.client.write({ method: 'POST', url: `${this.path}/issues`, body: issue }, model.issue);
  }

  /** GitHub redirects both for a renamed repository and for a transferred issue. Only the second is gone. */
  async issue(number: number): Promise<IssueRecord> {
    const { repository_url: home, ...issue } = await this.client.get(
      `${this.path}/issues/${number}`,
      model.placedIssue,
    );
    if (await this.#isHere(home)) return issue;
    throw new GitHubError('gone', `${this.slug}#${number} was transferred to another repository.`);
  }

  /** Leaves out those in other repositories. Fails as `gone` on a server that has no sub-issues. */
  subIssues(number: number): Promise<number[]> {
    return this.#numbersHere(`${this.path}/issues/${number}/sub_issues`);
  }

  /** Takes the child's id, not its number. A repeat is `refused`. */
  async addSubIssue(number: number, childId: number): Promise<void> {
    const url = `${this.path}/issues/${number}/sub_issues`;
    await this.client.write({ method: 'POST', url, body: { sub_issue_id: childId } }, model.issue);
  }

  /** Leaves out those in other repositories. Fails as `gone` on a server that has no dependencies. */
  blockedBy(number: number): Promise<number[]> {
    return this.#numbersHere(`${this.path}/issues/${number}/dependencies/blocked_by`);
  }

  /** Takes the blocker's id, not its number. A repeat is `refused`. */
  async addBlockedBy(number: number, blockerId: number): Promise<void> {
    const url = `${this.path}/issues/${number}/dependencies/blocked_by`;
    await this.client.write({ method: 'POST', url, body: { issue_id: blockerId } }, model.issue);
  }

  events(number: number): Promise<IssueEvent[]> {
    return this.client.list(`${this.path}/issues/${number}/events`, model.issueEvent);
  }

  close(number: number, reason: 'completed' | 'not_planned'): Promise<IssueRecord> {
    const body = { state: 'closed', state_reason: reason };
    return this.client.write({ method: 'PATCH', url: `${this.path}/issues/${number}`, body }, model.issue);
  }

  /** Resolves with all the labels that the issue now has. */
  addLabel(number: number, name: string): Promise<string[]> {
    const url = `${this.path}/issues/${number}/labels`;
    return this.client.write({ method: 'POST', url, body: { labels: [name] } }, v.array(model.label));
  }

  async removeLabel(number: number, name: string): Promise<void> {
    const url = `${this.path}/issues/${number}/labels/${encodeURIComponent(name)}`;
    await unlessGone(this.client.write({ method: 'DELETE', url }, v.unknown()));
  }

  /** The conversation of an issue or of a pull request. More than `maxRows` comments fail as `too_large`. */
  comments(number: number, maxRows?: number): Promise<Comment[]> {
    return this.client.list(`${this.path}/issues/${number}/comments`, model.comment, { maxRows });
  }

  comment(id: number): Promise<Comment> {
    return this.client.get(this.#commentPath(id), model.comment);
  }

  createComment(number: number, body: string): Promise<Comment> {
    return this.#writeComment('POST', `${this.path}/issues/${number}/comments`, body);
  }

  updateComment(id: number, body: string): Promise<Comment> {
    return this.#writeComment('PATCH', this.#commentPath(id), body);
  }

  async deleteComment(id: number): Promise<void> {
    await unlessGone(this.client.write({ method: 'DELETE', url: this.#commentPath(id) }, v.unknown()));
  }

  pull(number: number): Promise<Pull> {
    return this.client.get(`${this.path}/pulls/${number}`, model.pull);
  }

  /** The open pull requests that are to be merged into this branch. */
  openPullsOnto(base: string): Promise<Pull[]> {
    const query = new URLSearchParams({ state: 'open', base });
    return this.client.list(`${this.path}/pulls?${query.toString()}`, model.pull);
  }

  /** Every pull request from this branch of this repository, open or not. */
  async pullsFrom(branch: string): Promise<Pull[]> {
    const query = new URLSearchParams({ state: 'all', head: `${this.#currentSlug.split('/')[0]}:${branch}` });
    const pulls = await this.client.list(`${this.path}/pulls?${query.toString()}`, model.pull);
    return pulls.filter((pull) => pull.branch === branch && !pull.fromFork);
  }

  createPull(pull: NewPull): Promise<Pull> {
    return this.client.write({ method: 'POST', url: `${this.path}/pulls`, body: pull }, model.pull);
  }

  editPull(number: number, edit: PullEdit): Promise<Pull> {
    return this.client.write({ method: 'PATCH', url: `${this.path}/pulls/${number}`, body: edit }, model.pull);
  }

  reviews(number: number): Promise<Review[]> {
    return this.client.list(`${this.path}/pulls/${number}/reviews`, model.review);
  }

  inlineComments(number: number): Promise<InlineComment[]> {
    return this.client.list(`${this.path}/pulls/${number}/comments`, model.inlineComment);
  }

  /** An unknown name may be this repository's new one. */
  async #isHere(repositoryUrl: string | undefined): Promise<boolean> {
    const matches = (): boolean => model.sameName(slugIn(repositoryUrl) ?? this.#currentSlug, this.#currentSlug);
    if (!matches()) await this.describe();
    return matches();
  }

  async #numbersHere(path: string): Promise<number[]> {
    const numbers: number[] = [];
    for (const issue of await this.client.list(path, model.placedIssue)) {
      if (await this.#isHere(issue.repository_url)) numbers.push(issue.number);
    }
    return numbers;
  }

  #commentPath(id: number): string {
    return `${this.path}/issues/comments/${id}`;
  }

  #writeComment(method: 'POST' | 'PATCH', url: string, body: string): Promise<Comment> {
    return this.client.write({ method, url, body: { body } }, model.comment, ({ id }) => this.#commentPath(id));
  }
}

function slugIn(apiUrl: string | undefined): string | undefined {
  return /\/repos\/([\w.-]+\/[\w.-]+)$/.exec(apiUrl ?? '')?.[1];
}
