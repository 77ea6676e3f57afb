import type { Author } from './bare-repository.ts';
import { recordTip, withFreshBranches } from './branches.ts';
import { newItem, recordEvent, refuseDuplicate, setState, type ItemText } from './items.ts';
import { isPull, pullOf, pullsOf, tipOf } from './lookup.ts';
import { sameName, type Actor, type Pull } from './records.ts';
import { badField, Refusal, unprocessable } from './refusal.ts';
import { lacksReviews } from './reviews.ts';
import type { Store } from './store.ts';

const CLOSING_KEYWORD = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+([\w.-]+\/[\w.-]+)?#(\d+)\b/gi;

export interface NewPull extends ItemText {
  /** A branch, or `owner:branch`. */
  readonly head: string;
  readonly base: string;
}

/** `plain` is not GitHub's: as `git merge` does, it fast-forwards if it can, and its message has no number. */
export type MergeMethod = 'merge' | 'squash' | 'plain';

export interface MergeOptions {
  readonly method?: MergeMethod;
  readonly expectedHead?: string;
  /** Of a `plain` merge's commit. */
  readonly author?: Author;
}

export function createPull(store: Store, by: Actor, fields: NewPull): Promise<Pull> {
  return withFreshBranches(store, by, async () => {
    const { base } = fields;
    const head = ownBranch(store.state.slug, fields.head) ?? '';
    const [headSha, baseSha] = [tipOf(store.state, head), tipOf(store.state, base)];
    if (!baseSha) throw badField('PullRequest', 'base');
    if (!headSha) throw badField('PullRequest', 'head');
    const commits = await store.git.messagesBetween(baseSha, headSha);
    refuseDuplicate(store, head, base);
    if (commits.length === 0) throw unprocessable('PullRequest', `No commits between ${base} and ${head}`);

    const pull = { ...newItem(store, by, fields), head, base, headSha, baseSha, merged: false, mergeSha: null };
    store.git.setPullHead(pull.number, headSha);
    store.state.items.push(pull);
    return pull;
  });
}

/** The branch that `head` names, unless it belongs to another owner. */
export function ownBranch(slug: string, head: string): string | undefined {
  const [owner = '', branch] = head.split(':');
  if (branch === undefined) return head;
  return sameName(owner, slug.split('/')[0] ?? null) ? branch : undefined;
}

/** Resolves with the new tip of the base. */
export function merge(
  store: Store,
  by: Actor,
  number: number,
  { method = 'merge', expectedHead, author }: MergeOptions,
): Promise<string> {
  return withFreshBranches(store, by, async () => {
    const { state, git } = store;
    const pull = pullOf(state, number);
    const base = tipOf(state, pull.base);
    const tree = pull.state === 'open' && base && (await git.mergedTree(base, pull.headSha));
    if (!base || !tree) throw new Refusal(405, 'Pull Request is not mergeable');
    if (expectedHead !== undefined && expectedHead !== pull.headSha) {
      throw new Refusal(409, 'Head branch was modified. Review and try the merge again.');
    }
    if (lacksReviews(state, number)) {
      throw new Refusal(405, `At least ${state.settings.requiredReviews} approving review is required.`);
    }

    const messages = await git.messagesBetween(base, pull.headSha);
    const sha = await {
      merge: () =>
        git.commitTree(tree, [base, pull.headSha], `Merge pull request #${number} from ${pull.head}\n\n${pull.title}`),
      squash: () => git.commitTree(tree, [base], [`${pull.title} (#${number})`, ...messages].join('\n\n')),
      plain: async () =>
        (await git.contains(pull.headSha, base))
          ? pull.headSha
          : git.commitTree(tree, [base, pull.headSha], `Merge "${pull.title}"`, author),
    }[method]();
    if (!(await git.moveBranch(pull.base, base, sha))) {
      throw new Refusal(405, 'Base branch was modified. Review and try the merge again.');
    }

    recordTip(store, by, pull.base, sha);
    recordMerge(store, by, pull, sha, messages);
    return sha;
  });
}

/** Marks as merged each open pull request whose commits have reached its base by another road. */
export function noticeMerges(store: Store, by: Actor): Promise<void> {
  return withFreshBranches(store, by, async () => {
    const { state, git } = store;
    for (const pull of pullsOf(state).filter((candidate) => candidate.state === 'open')) {
      const base = tipOf(state, pull.base);
      if (!base || !(await git.contains(base, pull.headSha))) continue;
      const messages = await git.messagesBetween(pull.baseSha, pull.headSha);
      // A head that was reset to the base brought nothing.
      if (messages.length > 0) recordMerge(store, by, pull, base, messages);
    }
  });
}

function recordMerge(store: Store, by: Actor, pull: Pull, sha: string, messages: readonly string[]): void {
  store.willChange();
  Object.assign(pull, { merged: true, mergeSha: sha });
  recordEvent(store, by, pull, { event: 'merged' });
  setState(store, by, pull, 'closed');
  if (pull.base === store.state.defaultBranch) closeMentioned(store, by, [pull.body, ...messages].join('\n'));
}

function closeMentioned(store: Store, by: Actor, text: string): void {
  for (const [, slug = store.state.slug, number] of text.matchAll(CLOSING_KEYWORD)) {
    const item = store.state.items.find((candidate) => candidate.number === Number(number));
    if (item?.state === 'open' && !isPull(item) && sameName(slug, store.state.slug))
      setState(store, by, item, 'closed');
  }
}
