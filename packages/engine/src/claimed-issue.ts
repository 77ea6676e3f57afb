import type { Worktree } from '@org/git-worktrees';
import { unlessGone, type Comment } from '@org/github';
import {
  applyChanges,
  revisionOf,
  type Change,
  type Damaged,
  type Pinned,
  type PinnedComment,
  type State,
} from '@org/pinned-state';
import type { WorkflowEvent } from '@org/registry';
import type { Fleet } from '@org/scheduler';
import { messageOf, type Log } from '@org/telemetry';
import { emit, roundsFor } from './operator/events.ts';
import { HostFiles } from './host-files.ts';
import { branchOf, worktreePath } from './names.ts';
import { NotYet } from './not-yet.ts';
import type { Repository } from './repository.ts';
import { GITHUB_SETTLE_SECONDS } from './settings.ts';
import { IssueGit } from './snapshot/git-view.ts';
import { OwnWrites } from './snapshot/own-writes.ts';
import { assertCloseSettled, readPull, readStanding, type PullReading, type Reading } from './snapshot/reading.ts';
import { RecentRead } from './snapshot/recent-read.ts';
import { Relatives } from './snapshot/relatives.ts';
import { ownComments, readThread, stateComment } from './state-comment.ts';
import { mistypedKey, typed, type EngineState } from './state.ts';

/** Every decision rests on these, whatever it changes. */
const ALWAYS_REQUIRED = ['journal', 'job', 'candidate', 'awaiting_human', 'park_reason', 'pr_number'];

export type Damage = Damaged & { readonly key?: string };

/** One issue for the length of a pass: what was read, and the state changes that are waiting for the next commit. */
export class ClaimedIssue {
  readonly log: Log;
  readonly writes: OwnWrites;
  readonly stateComment: PinnedComment;
  /** Set if the state cannot be read, in which case it must not be written. */
  damage?: Damage;
  /** Whether this pass has saved anything. */
  progressed = false;
  /** The children that this pass has recorded, which each want a pass of their own. */
  readonly born = new Set<number>();
  madeChild = false;
  droppedPlans = 0;
  /** Whether the branch was put on the remote since the last reading, and so can have no pull request yet. */
  madeBranch = false;
  relatives: Relatives;

  readonly #recent = new RecentRead();
  #reading?: Reading;
  #pinned: Pinned = { state: {} };
  #staged: Change[] = [];
  /** The pinned state with the staged changes laid over it. */
  #draft: State = {};
  #typed?: EngineState;
  #events: WorkflowEvent[] = [];
  #git?: IssueGit;

  constructor(
    readonly repo: Repository,
    readonly number: number,
    /** Aborts on shutdown. */
    readonly signal: AbortSignal,
    readonly fleet?: Fleet,
    readonly files: HostFiles = HostFiles.of(repo.hostDirectory, number),
  ) {
    this.log = repo.log.about(`${repo.slug}#${number}`).channel('workflow');
    this.writes = new OwnWrites(
      this.files,
      repo.settings.get(GITHUB_SETTLE_SECONDS) * 1000,
      fleet && (() => this.confirmClaim()),
    );
    this.relatives = new Relatives(repo);
    this.stateComment = stateComment(repo, number, this.writes, this.#recent);
  }

  get reading(): Reading {
    if (!this.#reading) throw new Error('The issue has not been read yet.');
    return this.#reading;
  }

  get wasRead(): boolean {
    return this.#reading !== undefined;
  }

  get rawState(): State {
    return this.#draft;
  }

  get state(): EngineState {
    return (this.#typed ??= typed(this.#draft));
  }

  get hasState(): boolean {
    return this.#pinned.id !== undefined;
  }

  get branch(): string {
    return branchOf(this.repo.slug, this.number, this.state);
  }

  get worktree(): Worktree {
    return this.repo.clone.worktree(worktreePath(this.repo, 'issue', this.number), this.branch);
  }

  get git(): IssueGit {
    const lastPushed = (): string | undefined => this.state.implementing_published_sha;
    return (this.#git ??= new IssueGit(this.repo, this.worktree, this.branch, lastPushed));
  }

  /** In a fleet a claim can run out, as when this host was frozen. */
  async confirmClaim(): Promise<void> {
    await this.fleet?.confirm().catch((error: unknown) => {
      throw new NotYet(`the claim does not hold (${messageOf(error)})`);
    });
  }

  /** Reads everything afresh. A read that lacks our own recent writes has failed. */
  async read({ keepsGit = false } = {}): Promise<void> {
    const { repo, number, writes } = this;
    writes.assertSettled();
    const known = this.#reading?.pull?.record.number;
    const early = known === undefined ? undefined : unlessGone(readPull(repo, known));
    early?.catch(() => {});
    const [current, comments] = await Promise.all([
      readStanding(repo, number, writes.expected),
      readThread(repo, number),
    ]);
    this.#takeState(comments);
    this.#recent.hold(Promise.resolve(comments.find(({ id }) => id === this.#pinned.id)));

    const { pr_number: pullNumber } = this.state;
    const wanted = pullNumber !== undefined && !current.stage.traits.terminal;
    const pull = wanted ? await this.#readPull(pullNumber, pullNumber === known ? early : undefined) : undefined;
    const lacks = (thread: readonly Comment[], id = 0): boolean => (thread.at(-1)?.id ?? 0) < id;
    const newest = writes.expected.comments;
    if (lacks(comments, newest?.issue) || (pull?.record.open && lacks(pull.comments, newest?.pull))) {
      throw new NotYet('a comment of ours does not show yet');
    }
    writes.commentsSeen();

    this.#reading = { ...current, comments, pull };
    if (!keepsGit || this.#git?.branch !== this.branch) this.#git = undefined;
    this.relatives = new Relatives(repo);
    this.madeChild = false;
    this.madeBranch = false;
    assertCloseSettled(repo, this.#reading);
  }

  /** Reads again only what can forbid a push: the labels, and whether the issue and its pull request are open. */
  async recheck(): Promise<void> {
    const { repo, number, writes } = this;
    const { pull } = this.reading;
    const [standing, record] = await Promise.all([
      readStanding(repo, number, writes.expected),
      pull && repo.github.pull(pull.record.number),
    ]);
    this.amend({ ...standing, pull: pull && record && { ...pull, record } });
  }

  /** Has the next commit's fresh read travel beside a plan's last write, where requests may overlap. */
  readAhead(): void {
    const { id } = this.#pinned;
    if (id !== undefined && !this.repo.paced) this.#recent.hold(this.repo.github.comment(id));
  }

  /** Lays a write of ours over the reading. */
  amend(part: Partial<Reading>): void {
    this.#reading = { ...this.reading, ...part };
  }

  /** Takes changes that ride the next commit. After a crash they must be derivable again. */
  stage(changes: readonly Change[], events: readonly WorkflowEvent[] = []): void {
    const draft = applyChanges(this.#draft, changes);
    const key = mistypedKey(draft, this.repo.registry);
    if (key !== undefined) throw new Error(`A plan would put the wrong kind of value in "${key}".`);
    const before = this.state;
    this.#staged.push(...changes);
    [this.#draft, this.#typed] = [draft, undefined];
    this.#events.push(
      ...events.map((event) => ({ stage: this.reading.stage.name, ...roundsFor(event, before), ...event })),
    );
  }

  /** The only way that state is written. Anything but a confirmed write ends the pass. */
  async commit(changes: readonly Change[] = []): Promise<void> {
    this.stage(changes);
    if (this.#staged.length > 0) {
      const result = await this.stateComment.commit(this.#pinned, this.#staged, ALWAYS_REQUIRED);
      if (result.kind === 'unconfirmed') throw result.cause;
      if (result.kind === 'refused' && result.reason === 'overflow') {
        throw new Error(`The state comment would take ${result.length} characters, which is more than GitHub allows.`);
      }
      if (result.kind === 'refused') throw new NotYet(`the state comment was not written (${result.reason})`);
      this.progressed ||= revisionOf(result.pinned.state) !== revisionOf(this.#pinned.state);
      this.#startFrom(result.pinned);
    }
    for (const event of this.#events.splice(0)) this.emit(event);
  }

  emit(event: WorkflowEvent): void {
    emit(this.repo, this.number, { stage: this.#reading?.stage.name, ...event }, this.#reading?.record.title);
  }

  /** A pull request that we have just opened may not show yet. One that stays missing was never this issue's. */
  async #readPull(number: number, early?: Promise<PullReading | undefined>): Promise<PullReading | undefined> {
    const { repo, writes } = this;
    const read = (): Promise<PullReading | undefined> => unlessGone(readPull(repo, number));
    const pull = (await (early ?? read())) ?? (writes.expiresAt === undefined ? await read() : undefined);
    if (pull) return pull;
    if (writes.expiresAt !== undefined) throw new NotYet('the pull request does not show');
    this.damage = {
      id: this.#pinned.id ?? 0,
      problem: `\`pr_number\` is ${number}, and there is no such pull request`,
    };
    return undefined;
  }

  /** We push to this branch and delete it, so it may only ever be the issue's own. */
  #foreignBranch({ branch }: State): 'branch' | undefined {
    // The middle part may be a name that the repository had before.
    return !branch || new RegExp(`^orchestrator/([^/]+/)?issue-${this.number}$`).test(branch as string)
      ? undefined
      : 'branch';
  }

  #startFrom(pinned: Pinned): void {
    [this.#pinned, this.#staged, this.#draft, this.#typed] = [pinned, [], pinned.state, undefined];
  }

  #takeState(comments: readonly Comment[]): void {
    const found = this.stateComment.find(ownComments(this.repo, comments));
    const key =
      'state' in found ? (mistypedKey(found.state, this.repo.registry) ?? this.#foreignBranch(found.state)) : undefined;
    const problem = 'problem' in found ? found.problem : key && `\`${key}\` holds a value that it may not have`;
    this.damage = problem && found.id ? { id: found.id, problem, key } : undefined;
    this.#startFrom('state' in found && !this.damage ? found : { state: {} });
    if (!this.damage && revisionOf(this.#pinned.state) < (this.writes.expected.rev ?? 0)) {
      throw new NotYet('our last change of state does not show yet');
    }
  }
}
