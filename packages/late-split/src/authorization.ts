import { short } from '@org/delivery';
import { paragraphs, quote } from '@org/prompts';
import { plan, type Command, type Issue, type Plan } from '@org/registry';
import { late, retired, type LateFacts } from './facts.ts';
import { release } from './hold.ts';

export const authorizeOversized: Command = {
  word: 'authorize-oversized',
  example: '<commit>',
  park: 'late_single_decision',
  run(issue, argument) {
    const { late_candidate_sha: sha } = late(issue);
    if (argument.toLowerCase() !== sha) return `it takes the full id of the commit that is waiting, \`${sha}\`.`;
    if (issue.inbox.unread.length > 0)
      return 'it must be a comment of its own, and the last one. The words with it go to the developer.';
    return plan().set<LateFacts>({ late_override_candidate_sha: sha });
  },
};

/** Exempts this one contribution, and hands its commit back to the stage that was about to push it. */
export async function publishAuthorized(issue: Issue): Promise<Plan> {
  const {
    late_candidate_sha: sha = '',
    late_base_sha: base = '',
    late_source_stage: source = 'implementing',
    ...state
  } = late(issue);
  const fingerprint = await issue.git.history.fingerprint(base, sha);
  const rationale = state.late_result_rationale || state.late_result_split_blocker;
  return release(issue)
    .comment(
      paragraphs(
        `:unlock: ${short(sha)} goes out as one change of ${state.late_additions} added lines.`,
        rationale && quote(rationale.slice(0, 2048)),
      ),
    )
    .followedBy(retired(issue, true).steps)
    .set<LateFacts>({
      late_exempt_sha: sha,
      late_exempt_fingerprint: fingerprint,
      late_override_fingerprint: fingerprint,
    })
    .goTo(source);
}
