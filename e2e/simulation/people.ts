import { Refusal } from '@org/local-forge';
import { registry } from './daemon.ts';
import { BASE, MAINTAINER, MAX_ADDED_LINES, STRANGER } from './names.ts';
import type { Deed, Scenario } from './scenario.ts';
import type { Seen } from './seen.ts';
import type { World } from './world.ts';

/** Something that a person wrote. Its word is in no other text, so it can be followed into prompts. */
export interface Said {
  readonly word: string;
  readonly issue: number;
  readonly by: string;
  readonly where: 'body' | 'issue' | 'pull';
  readonly at: number;
  /** Of a comment in either conversation. */
  id?: number;
  readonly isEdit?: boolean;
  /** The pull request that it is on. */
  pull?: number;
  /** When an edit took it away. */
  goneAt?: number;
}

/** What people have done: the model that the daemon's conduct is held against. */
export class People {
  readonly said: Said[] = [];
  readonly deeds: { readonly deed: Deed; readonly issue: number; readonly at: number }[] = [];
  /** The file that each of their commits to an issue's branch adds. */
  readonly pushed = new Map<string, string>();
  readonly authorized: string[] = [];

  constructor(private readonly world: World) {}

  file(kind: Scenario['start']): void {
    const { repo, forge } = this.world;
    const by = kind.startsWith('stranger') ? STRANGER : MAINTAINER;
    const labels = { question: ['question'], discussion: ['discussion'], 'stranger’s template': ['question'] }[
      kind as string
    ];
    const { word } = this.#say(forge.lastNumber + 1, by, 'body');
    repo.createIssue(by, { title: 'Add a work file', body: word, labels });
  }

  /** What the forge would refuse, or has nothing to be done to, is left undone. */
  async act(deed: Deed, issue: Seen): Promise<void> {
    this.deeds.push({ deed, issue: issue.number, at: Date.now() });
    try {
      await this.#act(deed, issue);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }

  #act(deed: Deed, issue: Seen): unknown {
    const { repo } = this.world;
    const { number, openPull: pull } = issue;
    switch (deed) {
      case 'do as told':
        return this.#doAsTold(issue);
      case 'comment':
        return this.#comment(issue, MAINTAINER);
      case 'comment as a stranger':
        repo.comment(STRANGER, number, '/orchestrator continue');
        return this.#comment(issue, STRANGER, pull?.number);
      case 'comment on a line':
        return pull && this.#review(issue, pull.number, 'on a line');
      case 'comment on the pull request':
        return this.#comment(issue, MAINTAINER, pull?.number);
      case 'say continue':
        return repo.comment(MAINTAINER, number, '/orchestrator continue');
      case 'edit the issue':
        return this.#editBody(issue);
      case 'edit a comment':
      case 'delete a comment':
        return this.#takeBack(issue, deed === 'edit a comment');
      case 'request changes':
        return pull && this.#review(issue, pull.number, 'in all');
      case 'approve':
      case 'approve as a stranger':
        return pull && repo.review(deed === 'approve' ? MAINTAINER : STRANGER, pull.number, { event: 'APPROVE' });
      case 'pause':
        return repo.addLabel(MAINTAINER, number, 'paused');
      case 'unpause':
        return this.unpause();
      case 'close':
      case 'reopen':
        return repo.editIssue(MAINTAINER, number, { state: deed === 'close' ? 'closed' : 'open' });
      case 'close the pull request':
        return pull && repo.editIssue(MAINTAINER, pull.number, { state: 'closed' });
      case 'reopen the pull request':
        return issue.state['pr_number'] && repo.editIssue(MAINTAINER, issue.state['pr_number'], { state: 'open' });
      case 'merge':
        return pull && repo.merge(MAINTAINER, pull.number, 'squash');
      case 'push to the branch':
      case 'push too much to the branch':
        return issue.head && this.#push(issue.branch, `people/${this.deeds.length}.txt`, deed.includes('too much'));
      case 'take a commit off the branch':
        return issue.head && this.#forcePush(issue.branch, issue.head);
      case 'push to the base':
        return this.#push(BASE, `base/${this.deeds.length}.txt`);
      case 'push a conflict to the base':
        return this.#push(BASE, `work/issue-${number}.txt`);
      case 'file another':
        return this.file('issue');
      default:
        return this.#relabel(issue, deed.split('relabel ')[1]);
    }
  }

  unpause(): void {
    for (const { number, record } of this.world.issues)
      if (record.labels.includes('paused')) this.world.repo.removeLabel(MAINTAINER, number, 'paused');
  }

  /** Takes the way out that the notice names, or merges what is ready. */
  #doAsTold(issue: Seen): unknown {
    const notice = issue.notice?.body ?? '';
    const [, command, sha] = /(\/orchestrator (?:add-\S+ \d+|authorize-oversized ([\da-f]{40})))/.exec(notice) ?? [];
    if (sha) this.authorized.push(sha);
    if (command) return this.world.repo.comment(MAINTAINER, issue.number, command);
    if (notice.includes('label this issue')) return this.act('relabel implementing', issue);
    if (notice.includes('/orchestrator continue')) return this.act('say continue', issue);
    if (notice) return this.act('comment', issue);
    if (issue.record.author === STRANGER && !issue.state['rev']) return this.act('relabel decomposing', issue);
    return issue.isPinged && this.act('merge', issue);
  }

  #comment({ number }: Seen, by: string, pull?: number): void {
    const said = this.#say(number, by, pull ? 'pull' : 'issue');
    Object.assign(said, { pull, id: this.world.repo.comment(by, pull ?? number, said.word).id });
  }

  #review({ number }: Seen, pull: number, how: 'on a line' | 'in all'): void {
    const { word: body } = Object.assign(this.#say(number, MAINTAINER, 'pull'), { pull });
    const comments = [{ path: `work/issue-${number}.txt`, line: 1, body }];
    const review =
      how === 'in all' ? ({ event: 'REQUEST_CHANGES', body } as const) : ({ event: 'COMMENT', comments } as const);
    this.world.repo.review(MAINTAINER, pull, review);
  }

  #editBody({ number, record }: Seen): void {
    const by = record.author === STRANGER ? STRANGER : MAINTAINER;
    const before = this.said.findLast(({ issue, where }) => issue === number && where === 'body');
    if (before) before.goneAt = Date.now();
    const rest = (record.body ?? '').replace(before?.word ?? '', '').trim();
    this.world.repo.editIssue(by, number, { body: `${this.#say(number, by, 'body').word}\n\n${rest}` });
  }

  #takeBack({ number }: Seen, saysAnother: boolean): void {
    const before = this.said.findLast(
      ({ issue, id, by, goneAt }) => issue === number && id && by === MAINTAINER && !goneAt,
    );
    if (!before) return;
    const { id = 0, pull, where } = before;
    before.goneAt = Date.now();
    if (!saysAnother) return this.world.repo.deleteComment(id);
    this.world.repo.editComment(
      id,
      Object.assign(this.#say(number, MAINTAINER, where), { id, pull, isEdit: true }).word,
    );
  }

  #relabel({ number, labels }: Seen, stage: string | undefined): void {
    const { repo } = this.world;
    for (const label of labels) repo.removeLabel(MAINTAINER, number, label);
    if (stage) repo.addLabel(MAINTAINER, number, registry.stage(stage).label!);
  }

  async #push(branch: string, path: string, isLarge = false): Promise<void> {
    const line = `by hand ${this.deeds.length}`;
    const files = { [path]: `${line}\n`.repeat(isLarge ? MAX_ADDED_LINES + 1 : 1) };
    const sha = await this.world.repo.commit(branch, { files, message: `fix: ${line}` });
    if (branch !== BASE) this.pushed.set(sha, path);
    this.world.runCi(sha, branch);
  }

  async #forcePush(branch: string, head: string): Promise<void> {
    const { graph, origin, repo } = this.world;
    const [parent] = graph.read(head).parents;
    if (!parent || origin.contains(origin.tip(BASE)!, parent)) return;
    await repo.moveBranch(MAINTAINER, branch, head, parent);
    this.world.runCi(parent, branch);
  }

  #say(issue: number, by: string, where: Said['where']): Said {
    const said = { word: `${by}${this.said.length}said`, issue, by, where, at: Date.now() };
    this.said.push(said);
    return said;
  }
}
