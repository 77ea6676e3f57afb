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
  issues(filter: { state: 'open' | 'closed' | 'all'; labels?: string }): Promise<IssueRecord[]> {
    const query = new URLSearchParams({ ...filter, sort: 'created', direction: 'asc' });
    return this.client.list(`${this.path}/issues?${query.toString()}`, model.issue);
  }

  /** GitHub redirects both for a renamed repository and for a transferred issue. Only the second is gone. */
  async issue(number: number): Promise<IssueRecord> {
    const { repository_url: home, ...issue } = await this.client.get(
      `${this.path}/issues/${number}`,
      model.placedIssue,
    );
    const isHere = (): boolean => model.sameName(slugIn(home) ?? this.#currentSlug, this.#currentSlug);
    if (!isHere()) await this.describe();
    if (isHere()) return issue;
    throw new GitHubError('gone', `${this.slug}#${number} was transferred to another repository.`);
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

  openPulls(): Promise<Pull[]> {
    return this.client.list(`${this.path}/pulls?state=open&sort=created&direction=asc`, model.pull);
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

  reviews(number: number): Promise<Review[]> {
    return this.client.list(`${this.path}/pulls/${number}/reviews`, model.review);
  }

  inlineComments(number: number): Promise<InlineComment[]> {
    return this.client.list(`${this.path}/pulls/${number}/comments`, model.inlineComment);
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
