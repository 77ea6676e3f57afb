import type { NewCommit } from './bare-repository.ts';
import { commit, moveBranch, setDefaultBranch, withFreshBranches } from './branches.ts';
import { addCheckRun, addStatus, type NewCheckRun, type NewStatus } from './checks.ts';
import { addComment, deleteComment, editComment } from './comments.ts';
import { deleteIssue, editItem, setLocked, transferIssue, type IssueEdit } from './items.ts';
import { addLabels, createIssue, removeLabel, type NewIssue } from './labels.ts';
import { isPull, itemOf, pullOf, pullsOf, rowsOn, tipOf } from './lookup.ts';
import { createPull, merge, noticeMerges, type MergeMethod, type MergeOptions, type NewPull } from './pulls.ts';
import type {
  Actor,
  CheckRun,
  Comment,
  CommitStatus,
  Issue,
  Label,
  Pull,
  Review,
  ReviewEvent,
  Settings,
} from './records.ts';
import { related } from './relations.ts';
import { addReview, editReview, submitReview, type NewReview } from './reviews.ts';
import type { Store } from './store.ts';

/**
 * A repository, for code in the same process. It runs the operations that the HTTP routes run, never lags,
 * and returns copies. What GitHub would refuse throws a `Refusal`.
 */
export class Repo {
  /** The name that it was made with, even after a rename. */
  readonly slug: string;
  readonly gitDirectory: string;
  readonly settings: Settings;
  readonly labels: Label[];
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
    this.slug = store.state.slug;
    this.gitDirectory = store.git.directory;
    this.settings = store.state.settings;
    this.labels = store.state.labels;
  }

  get defaultBranch(): string {
    return this.#store.state.defaultBranch;
  }

  setDefaultBranch(branch: string): Promise<void> {
    return setDefaultBranch(this.#store, branch);
  }

  /** Leaves out pull requests. */
  issues(): Issue[] {
    return structuredClone(this.#store.state.items.filter((item) => !isPull(item)));
  }

  issue(number: number): Issue {
    return structuredClone(itemOf(this.#store.state, number));
  }

  pulls(): Pull[] {
    return structuredClone(pullsOf(this.#store.state));
  }

  pull(number: number): Pull {
    return structuredClone(pullOf(this.#store.state, number));
  }

  comments(number: number): Comment[] {
    return structuredClone(rowsOn(this.#store.state, number, this.#store.state.comments));
  }

  reviews(number: number): Review[] {
    return structuredClone(rowsOn(this.#store.state, number, this.#store.state.reviews));
  }

  subIssues(number: number): number[] {
    return related(this.#store.state, 'sub_issue', number);
  }

  blockedBy(number: number): number[] {
    return related(this.#store.state, 'blocked_by', number);
  }

  createIssue(by: Actor, fields: NewIssue): Issue {
    return structuredClone(createIssue(this.#store, by, fields));
  }

  /** Also edits, closes and reopens a pull request. */
  editIssue(by: Actor, number: number, edit: IssueEdit): Issue {
    return structuredClone(editItem(this.#store, by, number, edit));
  }

  deleteIssue(number: number): void {
    deleteIssue(this.#store, number);
  }

  /** Gives its number in the other repository. */
  transferIssue(number: number, to: Repo): number {
    return transferIssue(this.#store, number, to.#store);
  }

  /** Bots cannot comment on a locked issue or pull request. */
  setLocked(number: number, locked: boolean): void {
    setLocked(this.#store, number, locked);
  }

  addLabel(by: Actor, number: number, name: string): void {
    addLabels(this.#store, by, number, [name]);
  }

  removeLabel(by: Actor, number: number, name: string): void {
    removeLabel(this.#store, by, number, name);
  }

  comment(by: Actor, number: number, body: string): Comment {
    return structuredClone(addComment(this.#store, by, number, body));
  }

  editComment(id: number, body: string): Comment {
    return structuredClone(editComment(this.#store, id, body));
  }

  deleteComment(id: number): void {
    deleteComment(this.#store, id);
  }

  async createPull(by: Actor, fields: NewPull): Promise<Pull> {
    return structuredClone(await createPull(this.#store, by, fields));
  }

  review(by: Actor, number: number, fields: NewReview): Review {
    return structuredClone(addReview(this.#store, by, number, fields));
  }

  submitReview(number: number, reviewId: number, event: ReviewEvent): Review {
    return structuredClone(submitReview(this.#store, number, reviewId, event));
  }

  editReview(id: number, body: string, commentId?: number): void {
    editReview(this.#store, id, body, commentId);
  }

  async merge(by: Actor, number: number, method?: MergeMethod, options?: MergeOptions): Promise<void> {
    await merge(this.#store, by, number, { ...options, method });
  }

  noticeMerges(by: Actor): Promise<void> {
    return noticeMerges(this.#store, by);
  }

  moveBranch(by: Actor, branch: string, from: string | undefined, to: string): Promise<boolean> {
    return moveBranch(this.#store, by, branch, from, to);
  }

  /** As if a person had pushed. A missing branch starts at the default one. */
  commit(branch: string, change: NewCommit): Promise<string> {
    return commit(this.#store, branch, change);
  }

  head(branch: string): Promise<string | undefined> {
    return withFreshBranches(this.#store, null, () => tipOf(this.#store.state, branch));
  }

  /** Each call is a new run, which supersedes the earlier ones of its workflow and name. */
  setCheckRun(sha: string, fields: NewCheckRun): CheckRun {
    return structuredClone(addCheckRun(this.#store, sha, fields));
  }

  setStatus(sha: string, fields: NewStatus): CommitStatus {
    return structuredClone(addStatus(this.#store, sha, fields));
  }
}
