import { usageReceipt } from '@org/delivery';
import { plan, wait, type Decision, type Issue, type Park } from '@org/registry';

const EDIT_TO_SPLIT_AGAIN = { endsOn: 'reply', replyTo: 'decomposer' } as const;

function aboutChildren(reason: string, summary: string): Record<string, Park> {
  const heals = async (issue: Issue): Promise<boolean> => (await troubleAmongChildren(issue))?.reason !== reason;
  return { [reason]: { ...EDIT_TO_SPLIT_AGAIN, summary, remedy: 'Reopen and relabel it, or label it `done`.', heals } };
}

export const parentParks: Readonly<Record<string, Park>> = {
  blocked_no_children: { ...EDIT_TO_SPLIT_AGAIN, summary: 'This issue is blocked, but has no children and no parent.' },
  umbrella_no_children: { ...EDIT_TO_SPLIT_AGAIN, summary: 'This issue is an umbrella, but has no children.' },
  ...aboutChildren('child_rejected', 'A child was rejected, so no further one is started.'),
  ...aboutChildren('child_manually_closed', 'A child was closed before any work on it began.'),
};

/** Holds a parent until its children are done. Then an umbrella ends, and any other parent does its own work. */
export async function awaitChildren(issue: Issue): Promise<Decision> {
  const { state, inbox, stage, resumed } = issue;
  if (inbox.drift || resumed?.by === 'reply') return plan().goTo('decomposing');
  if (!state.children?.length) return plan().park(`${stage.name}_no_children`);
  const trouble = await troubleAmongChildren(issue);
  if (trouble) return plan().park(trouble.reason, `It is #${trouble.child}.`);

  const children = await Promise.all(state.children.map((child) => issue.relative(child)));
  if (children.some((child) => child?.stage.name !== 'done')) return wait('its children are not all done');
  if (stage.name !== 'umbrella')
    return plan().comment('All the children are done, so its own work starts.').goTo('ready');
  if (state.late_consumers?.length) return wait('a snapshot of it is still in use');
  return plan()
    .comment([':checkered_flag: All the children are done.', usageReceipt(state)].filter(Boolean).join('\n\n'))
    .effect({ kind: 'close', reason: 'completed' })
    .goTo('done');
}

async function troubleAmongChildren(issue: Issue): Promise<{ reason: string; child: number } | undefined> {
  for (const child of issue.state.children ?? []) {
    const found = await issue.relative(child);
    if (found?.stage.name === 'rejected') return { reason: 'child_rejected', child };
    // One that was closed with work under way is about to end itself, one way or the other.
    const { delivering, terminal } = found?.stage.traits ?? {};
    if (!found || (!found.open && !delivering && !terminal && !(await found.state())?.isBusy))
      return { reason: 'child_manually_closed', child };
  }
  return undefined;
}
