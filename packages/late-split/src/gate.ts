import { DECOMPOSE, short, type Candidate } from '@org/delivery';
import { codeBlock } from '@org/prompts';
import { pass, plan, setting, timestamp, type Issue, type Park, type Pass, type Plan } from '@org/registry';
import { eventFields, late, NO_VERDICT, type LateFacts } from './facts.ts';
import { hold } from './hold.ts';

export const MAX_ADDED_LINES = setting.count('MAX_ADDED_LINES', 4000, 'The most lines that a pull request may add.', 1);
export const SIZE_GATE_EXCLUDE = setting.list(
  'SIZE_GATE_EXCLUDE',
  'Patterns of paths whose lines do not count, such as `*.lock`.',
  /./,
  'patterns as in .gitignore, separated by commas',
);

export const gateParks: Readonly<Record<string, Park>> = {
  late_measurement_failed: {
    summary: 'The size of the change cannot be measured, so it was not pushed.',
    endsOn: ['reply', 'continue'],
    replyTo: 'developer',
  },
};

/** Stands in front of every push, and counts what the whole pull request would add. */
export async function gate(issue: Issue): Promise<Plan | Pass> {
  const { git, state } = issue;
  const { candidate } = state;
  // A plan is one document for people to read, which no split would help.
  if (!candidate || candidate.opens) return pass();
  const { base } = await git.remote();
  const ceiling = issue.setting(MAX_ADDED_LINES);
  let additions: number;
  try {
    if (await isExempt(issue, candidate, base)) return pass({ changes: [{ set: { late_exempt_sha: candidate.sha } }] });
    if (!issue.setting(DECOMPOSE) || (await changesNothing(issue, candidate))) return pass();
    additions = await git.history.addedLines(base, candidate.sha, issue.setting(SIZE_GATE_EXCLUDE));
  } catch (error) {
    return plan()
      .emit('late_failure', { ...eventFields(issue), source_sha: candidate.sha, failure: 'measurement' })
      .park('late_measurement_failed', codeBlock(String(error)));
  }
  return additions <= ceiling ? pass() : freeze(issue, { sha: candidate.sha, base, additions, ceiling });
}

/** The very commit that a person authorized, or our own squash or rebase of it that contributes just the same. */
async function isExempt(issue: Issue, { sha, lease, has_work: hasWork }: Candidate, base: string): Promise<boolean> {
  const {
    late_exempt_sha: exempt,
    late_exempt_fingerprint: accepted,
    late_override_fingerprint: authorized,
  } = late(issue);
  const descends = sha === exempt || (!hasWork && lease === exempt);
  return (
    exempt !== undefined &&
    descends &&
    accepted === authorized &&
    (await issue.git.history.fingerprint(base, sha)) === accepted
  );
}

/** A squash puts the same files on the pull request that it has already. */
async function changesNothing({ git }: Issue, { sha, lease }: Candidate): Promise<boolean> {
  return lease !== undefined && (await git.history.tree(sha)) === (await git.history.tree(lease));
}

async function freeze(
  issue: Issue,
  { sha, base, additions, ceiling }: { sha: string; base: string; additions: number; ceiling: number },
): Promise<Plan> {
  const { late_cycle_id: last = 0, late_retired_cycle_id: ended = 0, late_generation: earlier = 0 } = late(issue);
  const cycle = last > ended ? last : ended + 1;
  const generation = last > ended ? earlier + 1 : 1;
  const frozen = plan()
    .comment(
      `:straight_ruler: ${short(sha)} would add ${additions} lines, and the most is ${ceiling}. It is not pushed, and an agent looks at splitting it.`,
    )
    // The cycle is live before the hold, so that a close which interrupts this plan still undoes the hold.
    .record<LateFacts>({
      ...NO_VERDICT,
      late_cycle_id: cycle,
      late_generation: generation,
      late_candidate_sha: sha,
      late_base_sha: base,
      late_threshold: ceiling,
      late_additions: additions,
      late_source_stage: issue.stage.name,
      late_frozen_at: timestamp(issue.now),
      late_closings: await issue.closings(),
    })
    .emit('late_measurement', {
      ...eventFields(issue),
      cycle_id: cycle,
      generation,
      source_sha: sha,
      base_sha: base,
      threshold: ceiling,
      additions,
    });
  return hold(issue, cycle, frozen).goTo('decomposing');
}
