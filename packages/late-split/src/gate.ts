import { DECOMPOSE, type Candidate } from '@org/delivery';
import { codeBlock, quote } from '@org/prompts';
import { pass, plan, setting, type Issue, type Park, type Pass, type Plan } from '@org/registry';
import { eventFields, late } from './facts.ts';
import { freeze, type Oversized } from './freeze.ts';

export const MAX_ADDED_LINES = setting.count('MAX_ADDED_LINES', 4000, 'The most lines that a pull request may add.', 1);
export const SIZE_GATE_EXCLUDE = setting.list(
  'SIZE_GATE_EXCLUDE',
  'Patterns of paths whose lines do not count, such as `*.lock`.',
  /./,
  'patterns as in .gitignore, separated by commas',
);

const UNANSWERED = 'late_revision_unanswered';

export const gateParks: Readonly<Record<string, Park>> = {
  late_measurement_failed: {
    summary: 'The size of the change cannot be measured, so it was not pushed.',
    endsOn: ['reply', 'continue'],
    replyTo: 'developer',
    byItself: 'If a pull request is open, it is also measured again by itself.',
    heals: async (issue) => issue.pull !== undefined && (await measure(issue)).kind !== 'failed',
  },
  [UNANSWERED]: {
    summary: 'The developer left the oversized commit as it was, and did not say that it should stay so.',
    endsOn: ['reply', 'continue'],
    replyTo: 'developer',
  },
};

type Measurement =
  | ({ readonly kind: 'oversized' } & Oversized)
  | { readonly kind: 'allowed' }
  | { readonly kind: 'exempt'; readonly sha: string; readonly base: string }
  | { readonly kind: 'failed'; readonly cause: string };

/** Stands in front of every push. */
export async function gate(issue: Issue): Promise<Plan | Pass> {
  const { candidate, returned_candidate: returned, late_exempt_sha: exempt } = late(issue);
  const changes = [{ unset: ['returned_candidate'] }];
  const measured = await measure(issue);
  switch (measured.kind) {
    case 'allowed':
      return pass({ changes });
    case 'exempt': {
      const { sha, base } = measured;
      const moved = { source_sha: sha, base_sha: base, from_sha: exempt, pr_number: issue.pull?.number };
      return pass({
        changes: [...changes, { set: { late_exempt_sha: sha } }],
        events: sha === exempt ? [] : [{ event: 'late_transfer', ...eventFields(issue), ...moved }],
      });
    }
    case 'failed':
      return plan()
        .emit('late_failure', { ...eventFields(issue), source_sha: candidate?.sha, failure: 'measurement' })
        .park('late_measurement_failed', codeBlock(measured.cause));
    case 'oversized':
      return returned?.sha === measured.sha && issue.resumed?.park.reason !== UNANSWERED
        ? plan().park(UNANSWERED, quote(candidate?.report?.text ?? 'It gave no report.'))
        : freeze(issue, measured);
  }
}

/** Counts what the whole pull request would add. A remote that does not answer is the engine's to wait for. */
async function measure(issue: Issue): Promise<Measurement> {
  const { git, state } = issue;
  const { candidate } = state;
  // A plan is one document for people to read, which no split would help.
  if (!candidate || candidate.opens) return { kind: 'allowed' };
  const { sha } = candidate;
  const { base } = await git.remote();
  const ceiling = issue.setting(MAX_ADDED_LINES);
  try {
    if (await isExempt(issue, candidate, base)) return { kind: 'exempt', sha, base };
    if (!issue.setting(DECOMPOSE) || (await changesNothing(issue, candidate))) return { kind: 'allowed' };
    const additions = await git.history.addedLines(base, sha, issue.setting(SIZE_GATE_EXCLUDE));
    return additions <= ceiling ? { kind: 'allowed' } : { kind: 'oversized', sha, base, additions, ceiling };
  } catch (error) {
    return { kind: 'failed', cause: String(error) };
  }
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
