import { failedWith, unlessGone, type IssueRecord } from '@org/github';
import { codeBlock, COMMENT_MARKER, receiptOf } from '@org/prompts';
import type { Effect } from '@org/registry';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { NotYet } from '../not-yet.ts';
import { isSelf } from '../repository.ts';
import { ownComments, readThread } from '../state-comment.ts';
import type { Ensure } from './ensure.ts';

/** The server's clock is known only roughly. */
const CLOCK_MARGIN_MS = 60_000;

/** Opens one child, unless an issue of ours already ends in its receipt. Of several, the lowest number counts. */
export function ensureChild(claimed: ClaimedIssue, effect: Extract<Effect, { kind: 'create_child' }>): Ensure {
  const { repo, writes } = claimed;
  const { index, title, body, receipt, consumes } = effect;
  const record = ({ number }: IssueRecord): void => {
    const children = Object.assign([...(claimed.state.children ?? [])], { [index]: number });
    claimed.stage([{ set: { children }, merge: consumes ? { late_consumers: [number] } : {} }]);
    claimed.born.add(number);
  };
  const isIt = (issue: IssueRecord): boolean =>
    isSelf(repo, issue.author) && issue.body.slice(issue.body.lastIndexOf('<!--orchestrator-')).startsWith(receipt);

  return {
    async landed() {
      // A child made in this pass shows that the search before it found none of the later ones.
      const listed = claimed.madeChild
        ? []
        : await repo.github.issuesCreatedSince(Date.parse(effect.since) - CLOCK_MARGIN_MS);
      const newest = writes.expected.issue ?? 0;
      if (!claimed.madeChild && (listed.at(-1)?.number ?? 0) < newest)
        throw new NotYet('a child of ours does not show yet');
      const found = listed.find(isIt);
      // No child is opened for an issue that has just been closed or paused.
      if (found) record(found);
      else await claimed.recheck();
      return found !== undefined;
    },

    async act() {
      const labels = [repo.registry.stage(effect.stage).label ?? ''];
      try {
        const create = (): Promise<IssueRecord> =>
          repo.github.createIssue({ title: repo.redact(title), body: repo.redact(body), labels });
        record(await writes.send(create, ({ number }) => ({ issue: number })));
        claimed.madeChild = true;
        return undefined;
      } catch (error) {
        if (!failedWith(error, 'refused', 'gone')) throw error;
        return { park: 'child_create_failed', why: codeBlock(error.message) };
      }
    },
  };
}

/** Shows the family in GitHub's own way, where the server has one. Our state stays the authority, so a refusal is only logged. */
export async function linkChildren(claimed: ClaimedIssue): Promise<void> {
  const { repo, number, writes, state } = claimed;
  const { github } = repo;
  const { children = [], dep_graph: graph = {} } = state;
  // A child that does not show yet would be taken for gone, here and by its waiting parent.
  const newest = writes.expected.issue;
  if (newest && !(await unlessGone(github.issue(newest)))) throw new NotYet('a child of ours does not show yet');

  const link = async (
    wanted: readonly number[],
    list: () => Promise<number[]>,
    add: (id: number) => Promise<unknown>,
  ): Promise<void> => {
    try {
      const present = await list();
      for (const other of wanted.filter((one) => !present.includes(one))) {
        const { id } = await github.issue(other);
        await writes.send(() => add(id));
      }
    } catch (error) {
      if (!failedWith(error, 'refused', 'gone')) throw error;
      claimed.log.debug(`The family is not linked. ${error.message}`);
    }
  };

  await link(
    children,
    () => github.subIssues(number),
    (id) => github.addSubIssue(number, id),
  );
  for (const [index, child] of children.entries()) {
    const blockers = graph[index]?.flatMap((other) => children[other] ?? []) ?? [];
    if (blockers.length > 0)
      await link(
        blockers,
        () => github.blockedBy(child),
        (id) => github.addBlockedBy(child, id),
      );
  }
}

/** Comments on another issue, once. One that is gone or locked is not told. */
export function ensureTold({ repo, writes }: ClaimedIssue, issue: number, text: string, receipt: string): Ensure {
  return {
    async landed() {
      const thread = await unlessGone(readThread(repo, issue));
      return !thread || ownComments(repo, thread).some(({ body }) => receiptOf(body) === receipt);
    },
    async act() {
      try {
        await writes.send(() => repo.github.createComment(issue, [text, receipt, COMMENT_MARKER].join('\n\n')));
      } catch (error) {
        if (!failedWith(error, 'refused', 'gone')) throw error;
      }
    },
  };
}
