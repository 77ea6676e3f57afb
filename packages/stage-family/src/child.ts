import { agreesWith, ancestryFrom, hasBrokenAncestry, receiptOf } from '@org/family';
import { plan, timestamp, wait, type Decision, type Guard, type Issue, type Plan, type Wait } from '@org/registry';

const UNPROVED = 'replacement_lineage_unproved';

/** A child looks after itself: it takes its state from its receipt, once its parent's record bears that out. */
export const seed: Guard = {
  name: 'seed_child',
  priority: 5,
  appliesTo: 'labelled',
  transitions: ['rejected'],
  parks: {
    [UNPROVED]: {
      summary:
        "This issue's state, the receipt in its body and its parent's record do not agree on where it comes from.",
      remedy: 'Restore whichever was edited.',
      endsOn: [],
      heals: async (issue) => {
        const decision = await seeding(issue);
        return decision?.kind !== 'plan' || !decision.terms.park;
      },
    },
  },
  decide: seeding,
};

async function seeding(issue: Issue): Promise<Plan | Wait | undefined> {
  if (hasBrokenAncestry(issue.state)) return plan().park(UNPROVED);
  const receipt = receiptOf(issue);
  if (!receipt) return undefined;
  if (issue.state.parent_number) return agreesWith(issue, receipt) ? undefined : plan().park(UNPROVED);

  const parent = await (await issue.relative(receipt.parent))?.state();
  if (parent?.isBusy) return wait('its parent is still splitting', 'soon');
  const recorded = parent?.split_attempt === receipt.attempt ? parent.children?.[receipt.index] : undefined;
  if (recorded === undefined) return plan().park(UNPROVED);
  if (recorded !== issue.number) {
    return plan()
      .comment(`This was created twice, and #${recorded} stands.`)
      .effect({ kind: 'close', reason: 'not_planned' })
      .goTo('rejected');
  }
  return plan().set({ ...ancestryFrom(receipt.parent, parent?.split_lineage), created_at: timestamp(issue.now) });
}

/** Releases a child once all that it depends on is done, unless something in its family needs a person first. */
export async function awaitTurn(issue: Issue): Promise<Decision> {
  const parent = await issue.relative(issue.state.parent_number ?? 0);
  const { children = [], dep_graph: graph, late_cancelled: isCancelled } = (await parent?.state()) ?? {};
  const isWaiting = parent?.open && !parent.held && !isCancelled && ['blocked', 'umbrella'].includes(parent.stage.name);
  if (!isWaiting || !children.includes(issue.number)) return wait('its parent is not waiting for it');

  const siblings = await Promise.all(
    children.map(async (child) => (child === issue.number ? undefined : issue.relative(child))),
  );
  if (siblings.some((sibling) => sibling?.stage.name === 'rejected')) return wait('a sibling was rejected');
  const unmet =
    graph?.[children.indexOf(issue.number)]?.filter((index) => siblings[index]?.stage.name !== 'done') ?? [];
  return unmet.length > 0
    ? wait(`it waits for ${unmet.map((index) => `#${children[index]}`).join(', ')}`)
    : plan().goTo('ready');
}
