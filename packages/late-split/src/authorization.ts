import { short } from '@org/delivery';
import { codeBlock, cut, paragraphs, quote } from '@org/prompts';
import { plan, type Command, type Issue, type Plan } from '@org/registry';
import { late, type LateFacts } from './facts.ts';
import { handBack } from './hold.ts';

const LONGEST_RATIONALE = 2048;

export function askForAuthorization(issue: Issue): Plan {
  const { late_candidate_sha: sha, late_result_split_blocker: blocker } = late(issue);
  const command = codeBlock(`/orchestrator authorize-oversized ${sha}`);
  return plan().park(
    blocker ? 'late_single_decision' : 'late_unauthorized_exemption',
    paragraphs(blocker && codeBlock(blocker), 'To publish it as it is, comment just this:', command),
  );
}

export const authorizeOversized: Command = {
  word: 'authorize-oversized',
  example: '<commit>',
  park: ['late_single_decision', 'late_unauthorized_exemption'],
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
  const { late_candidate_sha: sha = '', late_base_sha: base = '', ...state } = late(issue);
  const fingerprint = await issue.git.history.fingerprint(base, sha);
  const rationale = state.late_result_rationale || state.late_result_split_blocker;
  return handBack(issue)
    .comment(
      paragraphs(
        `:unlock: ${short(sha)} goes out as one change of ${state.late_additions} added lines, past the ceiling of ${state.late_threshold}. Any later commit is judged afresh.`,
        rationale && quote(cut(rationale, LONGEST_RATIONALE)),
      ),
    )
    .set<LateFacts>({
      late_exempt_sha: sha,
      late_exempt_fingerprint: fingerprint,
      late_override_fingerprint: fingerprint,
    });
}
