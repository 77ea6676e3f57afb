import { isPlanOnly } from '@org/delivery';
import { plan, type Guard, type Park } from '@org/registry';
import { leftovers } from './checkout.ts';
import { factsOf } from './facts.ts';

const UNSAFE: Park = {
  summary: 'The checkout holds something that a conversation left, which must not pass for the developer’s work.',
  endsOn: [],
  freezesBase: true,
  heals: async (issue) => !(await leftovers(issue)),
};

/** Work begins only on a checkout that a conversation has left as it should. */
export const handOver: Guard = {
  name: 'conversation_hand_over',
  priority: 8,
  appliesTo: 'delivering',
  parks: { question_unsafe_relabel: UNSAFE, discussion_unsafe_relabel: UNSAFE },

  async decide(issue) {
    const { conversation } = factsOf(issue);
    if (!conversation) return undefined;
    const left = await leftovers(issue);
    if (left) return plan().park(`${conversation.stage}_unsafe_relabel`, left);
    const begun = plan().change({ unset: ['conversation'] });
    // What people have added to the plan's branch is part of the plan.
    const head = isPlanOnly(issue) && (await issue.git.remote()).head;
    return head ? begun.set({ discussion_plan_sha: head, implementing_published_sha: null }) : begun;
  },
};

/** A plan that is merged or closed once work has been asked for ends nothing. The work gets a pull request of its own. */
export const planSettled: Guard = {
  name: 'plan_settled',
  priority: -5,
  appliesTo: 'delivering',
  overrides: true,

  decide(issue) {
    if (!issue.open || issue.pull?.open !== false || !isPlanOnly(issue)) return undefined;
    const forgotten = plan().change({ unset: ['pr_number', 'discussion_plan_path', 'implementing_published_sha'] });
    return forgotten.set({ branch: issue.branch }).effect({ kind: 'discard_branch' });
  },
};
