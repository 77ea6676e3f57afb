import {
  offerRewrite,
  publishedSubject,
  requestChanges,
  RETRYABLE,
  short,
  standingApproval,
  titleFor,
  untidy,
  VERIFY_COMMANDS,
  VERIFY_TIMEOUT,
  withPublishedSubject,
  type Approval,
  type Subject,
} from '@org/delivery';
import { codeBlock, failedCheck, inlineCode, paragraphs, receiptMarker } from '@org/prompts';
import { job, plan, setting, type CommandRun, type Decision, type Issue, type Park, type Plan } from '@org/registry';

export const SQUASH_ON_APPROVAL = setting.flag(
  'SQUASH_ON_APPROVAL',
  'on',
  'Whether an approved branch becomes one commit.',
);

export const approvalParks: Readonly<Record<string, Park>> = {
  verify_timeout: { ...RETRYABLE, summary: 'A verify command ran out of time.' },
  verify_dirty: { ...RETRYABLE, summary: 'The checkout is not clean around the verify commands.' },
  verify_head_changed: { ...RETRYABLE, summary: 'A verify command moved HEAD.' },
  squash_failed: {
    ...RETRYABLE,
    summary: 'The remote refused the squashed commit, so the branch is as it was.',
    retries: 8,
  },
};

/** The verify gate, then the approval's comment and the squash. */
export async function carryOutApproval(issue: Issue, approval: Approval, { sha }: Subject): Promise<Decision> {
  const commands = issue.setting(VERIFY_COMMANDS);
  if (approval.phase === 'given' && commands.length > 0) {
    return job.commands('verified', { commands, timeoutSeconds: issue.setting(VERIFY_TIMEOUT) });
  }

  const gate = commands.length > 0 ? ', and the verify commands pass' : '';
  const announced = plan()
    .about(sha)
    .commentOnPull(`:white_check_mark: The reviewer approves ${short(sha)}${gate}.`, {
      receipt: receiptMarker(`approval-${approval.id}`),
    });
  const { rewrite, count } = await squash(issue, sha);
  if (rewrite === sha) return announced.set({ approval: { ...approval, phase: 'handed' } }).advance();

  const notice = count > 1 ? plan().commentOnPull(`Squashed ${count} commits into ${short(rewrite)}.`) : plan();
  const terms = { keepsApproval: true, ifRefused: 'squash_failed', landing: notice.advance() };
  return announced.followedBy((await offerRewrite(issue, { head: sha, rewrite, ...terms })).steps);
}

export async function verified(issue: Issue, { steps, before, after }: CommandRun): Promise<Plan> {
  const approval = await standingApproval(issue);
  if (!approval?.heads.includes(before.head ?? '')) return plan();

  const failed = steps.find(({ exitCode, timedOut }) => exitCode !== 0 || timedOut);
  if (failed?.timedOut)
    return plan().park('verify_timeout', paragraphs(inlineCode(failed.command), codeBlock(failed.output)));
  if (after.head !== before.head) return plan().park('verify_head_changed', `It was \`${before.head}\`.`);
  if (failed)
    return requestChanges(issue, {
      by: 'the verify gate',
      findings: failedCheck(failed.command, failed.exitCode, failed.output),
    });
  const mess = untidy(issue, after);
  return mess ? plan().park('verify_dirty', mess) : plan().set({ approval: { ...approval, phase: 'verified' } });
}

/** The commit that should stand in for the branch, which is `head` if it is fine as it is. */
async function squash(issue: Issue, head: string): Promise<{ rewrite: string; count: number }> {
  const { history } = issue.git;
  const { base } = await issue.git.remote();
  const count = issue.setting(SQUASH_ON_APPROVAL) ? (await history.commits(head, [base])).length : 0;
  if (count <= 1) return { rewrite: count === 1 ? await withPublishedSubject(issue, head) : head, count };
  const subject = publishedSubject(issue, await titleFor(issue, head));
  return { rewrite: await history.squashed(head, await history.mergeBase(head, base), subject), count };
}
