import type { Issue } from '@org/registry';

export interface Trouble {
  readonly reason: 'child_rejected' | 'child_manually_closed';
  readonly child: number;
}

/** The first of these children that a person has to see to. It parks their parent, and no further one starts. */
export async function troubleAmong(issue: Issue, children: readonly number[] = []): Promise<Trouble | undefined> {
  for (const child of children) {
    const found = await issue.relative(child);
    if (found?.stage.name === 'rejected') return { reason: 'child_rejected', child };
    // One that was closed with work under way is about to end itself, one way or the other.
    const { delivering, terminal } = found?.stage.traits ?? {};
    if (!found || (!found.open && !delivering && !terminal && !(await found.state())?.isBusy))
      return { reason: 'child_manually_closed', child };
  }
  return undefined;
}
