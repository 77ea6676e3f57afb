import type { LocalBase, Standing } from '@org/dashboard/local';
import { Git, refOf } from '@org/git';
import type { Forge, Repo } from '@org/local-forge';
import { messageOf } from '@org/telemetry';
import pLimit from 'p-limit';
import { quote } from 'shlex';
import { checkedBranch, YOU } from './forge.ts';
import { QUIET_FETCH, type UsersClone } from './users-clone.ts';

const IN_STEP: Standing = { kind: 'in_step' };

/**
 * Keeps the forge's base branch and the user's in step. The forge follows wherever the user's goes, even back, unless
 * it holds a merge that their clone has not had. Their branch moves only when they ask, and only forward.
 */
export class BaseBranch implements LocalBase {
  standing: Standing = IN_STEP;
  onChange?: (standing: Standing) => void;
  readonly #git: Git;
  readonly #inTurn = pLimit(1);
  /** The user's tip that `standing` is true of. */
  #seen?: string;

  constructor(
    private readonly clone: UsersClone,
    private readonly forge: Forge,
    private readonly repo: Repo,
  ) {
    this.#git = new Git(repo.gitDirectory);
  }

  /** Takes in the user's commits. It costs one git command while they have made none. */
  follow(): Promise<void> {
    return this.#inTurn(async () => {
      const tip = await this.clone.tip(this.repo.defaultBranch).catch(() => undefined);
      if (!this.#seen || tip !== this.#seen) await this.#settle(false);
    });
  }

  deliver(): Promise<void> {
    return this.#inTurn(() => this.#settle(true));
  }

  merge(number: number, expectedHead: string): Promise<void> {
    return this.#inTurn(async () => {
      await this.#settle(false);
      await this.repo.merge(YOU, number, 'plain', { expectedHead, author: await this.clone.identity() });
      this.forge.save();
      await this.#settle(true);
    });
  }

  async changeTo(branch: string): Promise<void> {
    const { repo } = this;
    await checkedBranch(this.clone, branch);
    const open = [...repo.issues(), ...repo.pulls()].filter(({ state }) => state === 'open');
    if (open.length > 0) {
      const numbers = open.map(({ number }) => `#${number}`).join(', ');
      throw new Error(
        `Work on ${repo.defaultBranch} is still open: ${numbers}. Start without --base, and end it first.`,
      );
    }
    await this.#settle(true);
    if ('command' in this.standing) throw new Error(`${this.standing.message} Run: ${this.standing.command}`);
    await this.#reconcile(branch, false);
    await repo.setDefaultBranch(branch);
    this.forge.save();
  }

  async #settle(deliver: boolean): Promise<void> {
    const branch = this.repo.defaultBranch;
    const standing = await this.#reconcile(branch, deliver).catch((error: unknown): Standing => {
      this.#seen = undefined;
      return { kind: 'failing', message: `Your ${branch} is not being followed. ${messageOf(error)}` };
    });
    if (JSON.stringify(standing) !== JSON.stringify(this.standing)) this.onChange?.(standing);
    this.standing = standing;
  }

  async #reconcile(branch: string, deliver: boolean): Promise<Standing> {
    const { clone, repo } = this;
    const theirs = await this.#fetch(branch);
    const ours = await repo.head(branch);
    // The forge's tip when the two last agreed. Whatever it has beyond that was merged here.
    const marker = `refs/local/agreed/${branch}`;
    const agreed = await this.#git.query(['rev-parse', '--quiet', '--verify', marker]);
    let tip = theirs;

    if (ours && agreed && ours !== agreed && !(await this.#contains(theirs, ours))) {
      if (!(await this.#contains(ours, theirs))) {
        const cause = `Your ${branch} has commits of its own, which the agents will not see until the two are joined.`;
        return this.#apart('diverged', branch, cause);
      }
      if (!deliver) return this.#apart('behind', branch, '');
      const obstacle = await clone.fastForward(branch, ours, repo.gitDirectory);
      if (obstacle) return this.#apart('behind', branch, obstacle);
      this.#seen = tip = ours;
    } else if (ours !== theirs) {
      if (!(await repo.moveBranch(YOU, branch, ours, theirs))) throw new Error("The forge's copy could not be moved.");
      await repo.noticeMerges(YOU);
      this.forge.save();
    }
    if (tip !== agreed) await this.#git.text(['update-ref', marker, tip]);
    return IN_STEP;
  }

  async #fetch(branch: string): Promise<string> {
    if (!(await this.clone.tip(branch))) throw new Error(`${this.clone.directory} no longer has that branch.`);
    const ref = 'refs/local/theirs';
    const args = [...QUIET_FETCH, '--update-shallow', this.clone.directory, `+${refOf(branch)}:${ref}`];
    await this.#git.text(args, { env: { GIT_NO_LAZY_FETCH: '1' } });
    return (this.#seen = await this.#git.text(['rev-parse', ref]));
  }

  async #contains(tip: string, sha: string): Promise<boolean> {
    return (await this.#git.query(['merge-base', '--is-ancestor', sha, tip])) !== undefined;
  }

  async #apart(kind: 'behind' | 'diverged', branch: string, cause: string): Promise<Standing> {
    const directory = (await this.clone.checkoutOf(branch)) ?? this.clone.directory;
    const pull = `git pull --ff --no-rebase --no-edit --no-tags ${quote(this.repo.gitDirectory)} ${quote(branch)}`;
    return {
      kind,
      message: `A merge has not reached your clone. ${cause}`.trim(),
      command: `cd ${quote(directory)} && git switch ${quote(branch)} && ${pull}`,
    };
  }
}
