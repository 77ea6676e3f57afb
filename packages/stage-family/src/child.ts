import { agreesWith, ancestryFrom, hasBrokenAncestry, issueList, receiptOf, type Receipt } from '@org/family';
import { plan, timestamp, wait, type Decision, type Guard, type Issue, type Plan, type Wait } from '@org/registry';
import { troubleAmong } from './trouble.ts';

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
  if (issue.state.parent_number)
    return agreesWith(issue, receipt) && (await hasItsSnapshot(issue, receipt)) ? undefined : plan().park(UNPROVED);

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

/** Whether the snapshot that it would be cut from is the one that its split lent, as far as the parent still knows. */
async function hasItsSnapshot(issue: Issue, receipt: Receipt): Promise<boolean> {
  const { late_ancestry_snapshot_ref: ref, late_ancestry_snapshot_sha: sha } = issue.state;
  if (!ref || issue.pull) return true;
  const parent = await (await issue.relative(receipt.parent))?.state();
  if (parent?.split_attempt !== receipt.attempt || !parent.split_lineage) return true;
  return parent.split_lineage.snapshot_ref === ref && parent.split_lineage.snapshot_sha === sha;
}

/** Releases a child once all that it depends on is done, unless something in its family needs a person first. */
export async function awaitTurn(issue: Issue): Promise<Decision> {
  const parent = await issue.relative(issue.state.parent_number ?? 0);
  const { children = [], dep_graph: graph, late_cancelled: isCancelled } = (await parent?.state()) ?? {};
  if (parent?.open && (parent.held || parent.stage.traits.adjudicates))
    return wait('its parent is not waiting for it yet');
  const isWaiting = parent?.open && !isCancelled && ['blocked', 'umbrella'].includes(parent.stage.name);
  if (!isWaiting || !children.includes(issue.number)) return leftBehind(issue);

  const trouble = await troubleAmong(
    issue,
    children.filter((child) => child !== issue.number),
  );
  if (trouble) return wait(`its sibling #${trouble.child} needs a person`);
  const after = graph?.[children.indexOf(issue.number)]?.flatMap((index) => children[index] ?? []) ?? [];
  const siblings = await Promise.all(after.map((child) => issue.relative(child)));
  const unmet = after.filter((_, index) => siblings[index]?.stage.name !== 'done');
  return unmet.length > 0 ? wait(`it waits for ${issueList(unmet)}`) : plan().goTo('ready');
}

/** Says once that the child will not start by itself. It still does if its parent takes it back. */
function leftBehind({ state, mentions }: Issue): Decision {
  const moves = 'Label this issue `workflow:ready` to have it built all the same, or close it.';
  if (state.told_left_behind) return { ...wait('its parent is not waiting for it'), onPerson: true, moves };
  return plan()
    .comment(
      `:raising_hand: ${mentions} #${state.parent_number} no longer waits for this issue, so it does not start. ${moves}`,
    )
    .set({ told_left_behind: true });
}
