import { usageReceipt } from '@org/delivery';
import { issueList } from '@org/family';
import { plan, wait, type Decision, type Issue, type Park } from '@org/registry';
import { troubleAmong, type Trouble } from './trouble.ts';

const EDIT_TO_SPLIT_AGAIN = { endsOn: 'reply', replyTo: 'decomposer' } as const;

function aboutChildren(reason: Trouble['reason'], summary: string): Record<string, Park> {
  const heals = async (issue: Issue): Promise<boolean> =>
    (await troubleAmong(issue, issue.state.children))?.reason !== reason;
  return { [reason]: { ...EDIT_TO_SPLIT_AGAIN, summary, remedy: 'Reopen and relabel it, or label it `done`.', heals } };
}

export const parentParks: Readonly<Record<string, Park>> = {
  blocked_no_children: { ...EDIT_TO_SPLIT_AGAIN, summary: 'This issue is blocked, but has no children and no parent.' },
  umbrella_no_children: { ...EDIT_TO_SPLIT_AGAIN, summary: 'This issue is an umbrella, but has no children.' },
  ...aboutChildren('child_rejected', 'A child was rejected, so no further one is started.'),
  ...aboutChildren('child_manually_closed', 'A child was closed before any work on it began.'),
  snapshot_in_use: {
    ...EDIT_TO_SPLIT_AGAIN,
    summary: 'The children are done, but the snapshot is kept while any issue that was cut from it is open.',
    remedy: 'Close or finish them.',
    heals: async (issue) => (await borrowersOf(issue)).length === 0,
  },
};

/** Holds a parent until its children are done. Then an umbrella ends, and any other parent does its own work. */
export async function awaitChildren(issue: Issue): Promise<Decision> {
  const { state, inbox, stage, resumed } = issue;
  if (inbox.drift || resumed?.by === 'reply') return plan().goTo('decomposing');
  if (!state.children?.length) return plan().park(`${stage.name}_no_children`);
  const trouble = await troubleAmong(issue, state.children);
  if (trouble) return plan().park(trouble.reason, `It is #${trouble.child}.`);

  const children = await Promise.all(state.children.map((child) => issue.relative(child)));
  if (children.some((child) => child?.stage.name !== 'done')) return wait('its children are not all done');
  const borrowers = await borrowersOf(issue);
  if (borrowers.length > 0) return plan().park('snapshot_in_use', `Still open: ${issueList(borrowers)}.`);
  if (stage.name !== 'umbrella')
    return plan().comment('All the children are done, so its own work starts.').goTo('ready');
  return plan()
    .comment([':checkered_flag: All the children are done.', usageReceipt(state)].filter(Boolean).join('\n\n'))
    .effect({ kind: 'close', reason: 'completed' })
    .goTo('done');
}

/** The children, of any split, for whose sake a snapshot is still kept. */
async function borrowersOf(issue: Issue): Promise<number[]> {
  const consumers = await Promise.all((issue.state.late_consumers ?? []).map((child) => issue.relative(child)));
  return consumers.flatMap((child) => (child?.open ? child.number : []));
}
