import { marker, paragraphs } from '@org/prompts';
import { plan, type Issue, type Plan } from '@org/registry';
import { cycleEnded, late, type LateFacts } from './facts.ts';

export function holdMarker(cycle: number | undefined): string {
  return marker(`late-hold:cycle=${cycle}`);
}

function noticeFor({ number }: Issue, cycle: number | undefined): string {
  return paragraphs(
    holdMarker(cycle),
    `**Do not merge.** Newer work on #${number} would make this pull request too large, and is being looked at there. ` +
      'Its description comes back afterwards.',
  );
}

/** Replaces an open pull request's description with a warning, and keeps the description. */
export function hold(issue: Issue, cycle: number, before: Plan): Plan {
  const { pull } = issue;
  if (!pull?.open) return before;
  // If it is on hold already, the description on record is the real one.
  const body = late(issue).late_plan_pr_body ?? pull.body;
  return before
    .record<LateFacts>({ late_plan_pr_body: body })
    .effect({ kind: 'edit_pull', body: [noticeFor(issue, cycle)] });
}

/** Puts the description back, unless a person has written another meanwhile. */
export function release(issue: Issue): Plan {
  const { late_plan_pr_body: body, late_cycle_id: cycle } = late(issue);
  if (body === undefined || !issue.pull) return plan();
  return plan().effect({ kind: 'edit_pull', body: [{ fact: 'late_plan_pr_body' }], onlyIf: noticeFor(issue, cycle) });
}

/** Ends the cycle, and leaves the commit to the stage that was about to push it. */
export function handBack(issue: Issue): Plan {
  return release(issue)
    .change(cycleEnded(issue))
    .goTo(late(issue).late_source_stage ?? 'implementing');
}
