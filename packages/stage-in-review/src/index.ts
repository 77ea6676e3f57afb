import { NOTHING_TO_FIX, short, verdictsOn } from '@org/delivery';
import { definePlugin, defineStage, fact, plan, timestamp, wait, type FactsOf } from '@org/registry';

const pingFacts = { ready_ping_sha: fact.sha, ready_ping_approval: fact.text };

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
      return still.kind === 'pass'
        ? {
            ...wait('it is ready to merge'),
            onPerson: true,
            moves: `Merge #${pull.number}, or say there what should change.`,
          }
        : still;
    }
    const verdicts = verdictsOn(pull, head);
    if (verdicts.includes('CHANGES_REQUESTED')) return wait('a person has asked for changes');
    const passed = (state.approval ?? state.approved_elsewhere) !== undefined && state.docs_checked_sha === head;
    if (!passed && !verdicts.includes('APPROVED')) return wait('this head has not been reviewed and documented');

    const checked = await issue.check('ready-ping');
    if (checked.kind !== 'pass') return checked;
    const call = `:bell: ${issue.mentions} #${pull.number} is ready for you to review and merge, at ${short(head)}.`;
    return plan()
      .about(head)
      .comment([call, ...checked.notes].join('\n\n'))
      .change(...checked.changes)
      .emit('ready_ping', { pr_number: pull.number, sha: head })
      .set<FactsOf<typeof pingFacts>>({ ready_ping_sha: head, ready_ping_approval: state.approval?.id ?? null });
  },
});

export default definePlugin({ name: 'in-review', stages: [inReview] });
