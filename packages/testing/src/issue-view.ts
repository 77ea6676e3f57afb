import type { Comment, Pull, Repo } from '@org/local-forge';
import type { RecordedRun } from './scripted-agents.ts';
import type { World } from './world.ts';

/** The daemon's account, and the one person on its allowlist. */
export const BOT = 'orchestrator-bot';
export const OPERATOR = 'operator';

/** The App that the daemon can act as in place of that account. */
export const APP = 'orchestrator';

const STATE = /^<!--orchestrator-state (.*)-->$/;

/** One issue as its operator sees it, and the things that they can do to it. */
export class IssueView {
  constructor(
    private readonly world: World,
    readonly repo: Repo,
    readonly number: number,
  ) {}

  get labels(): string[] {
    return [...this.repo.issue(this.number).labels];
  }

  get isOpen(): boolean {
    return this.repo.issue(this.number).state === 'open';
  }

  get stateComment(): Comment | undefined {
    return this.repo.comments(this.number).find(({ author, body }) => isOurs(author) && STATE.test(body));
  }

  get state(): Record<string, unknown> {
    return JSON.parse(STATE.exec(this.stateComment?.body ?? '')?.[1] ?? '{}') as Record<string, unknown>;
  }

  /** The reason that it is parked for, if it is. */
  get park(): unknown {
    return this.state['awaiting_human'] === true ? this.state['park_reason'] : undefined;
  }

  /** What the daemon has said on the issue. */
  get posts(): string[] {
    return postsOn(this.repo, this.number).filter((body) => !STATE.test(body));
  }

  get pings(): string[] {
    return this.posts.filter((body) => body.startsWith(':bell:'));
  }

  /** Every issue that the daemon has opened for this one, oldest first, whether or not its state records it. */
  get children(): IssueView[] {
    return this.repo
      .issues()
      .filter(({ author, body }) => isOurs(author) && body?.endsWith(`Parent: #${this.number}`))
      .map(({ number }) => new IssueView(this.world, this.repo, number))
      .toSorted((a, b) => a.number - b.number);
  }

  get body(): string {
    return this.repo.issue(this.number).body ?? '';
  }

  /** Throws if there is no such child. */
  child(index: number): IssueView {
    const child = this.children[index];
    if (!child) throw new Error(`#${this.number} has no child ${index}.`);
    return child;
  }

  get branch(): string {
    return `orchestrator/${this.repo.slug.replace('/', '__')}/issue-${this.number}`;
  }

  get worktree(): string {
    return this.world.path(`wt-orchestrator/${this.repo.slug.replace('/', '__')}/issue-${this.number}`);
  }

  get pulls(): Pull[] {
    return this.repo.pulls().filter(({ head }) => head === this.branch);
  }

  /** Throws if there is none yet. */
  get pull(): Pull {
    const pull = this.pulls.at(-1);
    if (!pull) throw new Error(`#${this.number} has no pull request.`);
    return pull;
  }

  /** What the daemon has said on the pull request. */
  get pullPosts(): string[] {
    return this.pulls.flatMap(({ number }) => postsOn(this.repo, number));
  }

  get runs(): RecordedRun[] {
    return this.world.agents.runs.filter(({ repo, issue }) => repo === this.repo.slug && issue === this.number);
  }

  /** The stage of each agent run, in order. */
  get runStages(): string[] {
    return this.runs.map(({ stage }) => stage);
  }

  /** The subjects of the commits on the pull request, oldest first. */
  async subjects(): Promise<string[]> {
    const range = `${this.repo.defaultBranch}..${this.branch}`;
    return (await this.world.git(this.repo.gitDirectory, 'log', '--reverse', '--format=%s', range)).split('\n');
  }

  reply(body: string, by: string | null = OPERATOR): Comment {
    return this.repo.comment(by, this.number, body);
  }

  edit(fields: { title?: string; body?: string; state?: 'open' | 'closed' }): void {
    this.repo.editIssue(OPERATOR, this.number, fields);
  }

  label(name: string): void {
    this.repo.addLabel(OPERATOR, this.number, name);
  }

  unlabel(name: string): void {
    this.repo.removeLabel(OPERATOR, this.number, name);
  }

  /** Swaps all its labels for this one. */
  relabel(name: string): void {
    for (const label of this.labels) this.unlabel(label);
    this.label(name);
  }

  /** Edits the hidden state by hand, as anyone with write access can. */
  editState(values: Record<string, unknown>): void {
    const body = `<!--orchestrator-state ${JSON.stringify({ ...this.state, ...values }).replaceAll('-->', String.raw`--\u003e`)}-->`;
    const existing = this.stateComment;
    if (existing) this.repo.editComment(existing.id, body);
    else this.reply(body, BOT);
  }

  merge(): Promise<void> {
    return this.repo.merge(OPERATOR, this.pull.number);
  }
}

function isOurs(author: string | null): boolean {
  return author === BOT || author === `${APP}[bot]`;
}

function postsOn(repo: Repo, number: number): string[] {
  return repo.comments(number).flatMap(({ author, body }) => (isOurs(author) ? [body] : []));
}
