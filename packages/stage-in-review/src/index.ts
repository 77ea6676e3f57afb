import { NOTHING_TO_FIX, short, verdictsOn } from '@org/delivery';
import { definePlugin, defineStage, fact, plan, timestamp, wait } from '@org/registry';
import type { FactsOf, Issue, Plan, Wait } from '@org/registry';

const pingFacts = { ready_ping_sha: fact.sha, ready_ping_approval: fact.text, unreviewed_notice_sha: fact.sha };

type PingFacts = FactsOf<typeof pingFacts>;

const inReview = defineStage({
  name: 'in_review',
  label: 'in_review',
  color: 'd93f0b',
  description: 'Waiting for a person to merge',
  transitions: ['fixing'],
  traits: { delivering: true, needsPull: true, needsApproval: true, takesFeedback: true, followsBase: true },
  state: pingFacts,
  parks: {
    unmergeable: {
      summary: 'The pull request conflicts with its base branch.',
      endsOn: 'reply',
      replyTo: 'developer',
      heals: ({ pull }) => pull?.mergeable === true,
    },
  },

  async decide(issue) {
    const { pull, state, inbox } = issue;
    if (inbox.unread.length > 0) {
      return plan()
        .set({ ...NOTHING_TO_FIX, pending_fix_at: timestamp(issue.now) })
        .goTo('fixing');
    }
    // Only conflicts count here. Required reviews and the like are for the person who is about to be called.
    if (pull?.mergeable === undefined) return wait('GitHub is working out whether it can be merged', 'soon');
    const { base, head = base } = await issue.git.remote();
    // GitHub's "no" may be about an earlier head.
    const conflicts =
      !pull.mergeable && (pull.reportedHead === head || !(await issue.git.history.mergesCleanly(head, base)));
    if (conflicts) return plan().park('unmergeable');
    if (state.ready_ping_sha === head && state.ready_ping_approval === state.approval?.id) {
      const still = await issue.check('pinged');
      if (still.kind !== 'pass') return still;
      return onPerson('it is ready to merge', `Merge #${pull.number}, or say there what should change.`);
    }
    const verdicts = verdictsOn(pull, head);
    if (verdicts.includes('CHANGES_REQUESTED'))
      return onPerson('a person has asked for changes', `Approve #${pull.number}, or say there what should change.`);
    const passed = (state.approval ?? state.approved_elsewhere) !== undefined && state.docs_checked_sha === head;
    if (!passed && !verdicts.includes('APPROVED')) return unreviewed(issue, pull.number, head);

    const checked = await issue.check('ready-ping');
    if (checked.kind !== 'pass') return checked;
    const call = `:bell: ${issue.mentions} #${pull.number} is ready for you to review and merge, at ${short(head)}.`;
    return plan()
      .about(head)
      .comment([call, ...checked.notes].join('\n\n'))
      .change(...checked.changes)
      .emit('ready_ping', { pr_number: pull.number, sha: head })
      .set<PingFacts>({ ready_ping_sha: head, ready_ping_approval: state.approval?.id ?? null });
  },
});

/** Nothing moves a head that came here without a review, so people are told once. */
function unreviewed({ state, mentions }: Issue<PingFacts>, pull: number, head: string): Wait | Plan {
  const moves = `Approve #${pull} yourself, or label this issue \`workflow:validating\` to have it reviewed.`;
  if (state.unreviewed_notice_sha === head) return onPerson('this head has not been reviewed and documented', moves);
  return plan()
    .about(head)
    .comment(`:eyes: ${mentions} ${short(head)} has not been reviewed and documented. ${moves}`)
    .set<PingFacts>({ unreviewed_notice_sha: head });
}

function onPerson(why: string, moves: string): Wait {
  return { ...wait(why), onPerson: true, moves };
}

export default definePlugin({ name: 'in-review', stages: [inReview] });
