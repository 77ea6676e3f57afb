import { short, untidy } from '@org/delivery';
import { sha256 } from '@org/prompts';
import { job, type AgentJob, type Checkout, type Issue } from '@org/registry';
import { factsOf, type ConversationFacts } from './facts.ts';

/** A run of the decomposer in the issue's worktree, in the conversation's own session. */
export async function turn(issue: Issue, stage: 'question' | 'discussion', prompt: string): Promise<AgentJob> {
  const checkout = await issue.git.checkout();
  const tip = (await issue.git.hasUnpublished()) ? checkout.head : undefined;
  const found = factsOf(issue).conversation ?? { tip, loose: looseIn(checkout) };
  const record: ConversationFacts = { conversation: { ...found, stage } };
  const task = { role: 'decomposer', session: stage, inWorktree: true, judgesCheckout: true, prompt } as const;
  return job.agent('replied', { ...task, record });
}

/** Names the commits that a conversation has left and nothing vouches for, and says how to be rid of them. */
export async function strayCommits(issue: Issue): Promise<string | undefined> {
  const { git, state, worktree } = issue;
  const { conversation } = factsOf(issue);
  const { head } = await git.checkout();
  if (!conversation || !head) return undefined;
  const remote = await git.remote();
  const vouched = [remote.base, remote.head, git.builtOn(), conversation.tip, state.discussion_plan_sha];
  const stray = await git.history.commits(
    head,
    vouched.flatMap((sha) => sha ?? []),
  );
  const [first] = stray;
  if (!first) return undefined;
  const listed = stray.slice(0, 20).map(({ sha }) => short(sha));
  return `They are ${listed.join(', ')}. To drop them, run \`git reset --hard ${first.sha}~\` in \`${worktree}\`.`;
}

export async function looseFiles(issue: Issue): Promise<string | undefined> {
  return untidy(issue, await issue.git.checkout());
}

/** What a conversation has left in the checkout, besides what it found there. */
export async function leftovers(issue: Issue): Promise<string | undefined> {
  const isAsFound = looseIn(await issue.git.checkout()) === factsOf(issue).conversation?.loose;
  return (isAsFound ? undefined : await looseFiles(issue)) ?? (await strayCommits(issue));
}

function looseIn({ dirty, offBranch }: Checkout): string | undefined {
  return dirty.length > 0 || offBranch ? sha256(JSON.stringify([dirty, offBranch])) : undefined;
}
