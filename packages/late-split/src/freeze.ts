import { short } from '@org/delivery';
import { plan, timestamp, type Issue, type Plan } from '@org/registry';
import { eventFields, late, NO_VERDICT, type LateFacts } from './facts.ts';
import { hold } from './hold.ts';

export interface Oversized {
  readonly sha: string;
  readonly base: string;
  readonly additions: number;
  readonly ceiling: number;
}

/** Begins a generation: the commit is kept back as it was measured, until there is a decision on it. */
export async function freeze(issue: Issue, { sha, base, additions, ceiling }: Oversized): Promise<Plan> {
  const { state } = issue;
  const { late_cycle_id: last = 0, late_retired_cycle_id: ended = 0, late_generation: earlier = 0 } = late(issue);
  const cycle = last > ended ? last : ended + 1;
  // A commit that was exempted once has had its verdict, and lacks only the authorization.
  const isJudged = late(issue).late_exempt_sha === sha;
  const frozen = {
    late_cycle_id: cycle,
    late_generation: last > ended ? earlier + 1 : 1,
    late_candidate_sha: sha,
    late_base_sha: base,
    late_threshold: ceiling,
    late_additions: additions,
    late_source_stage: issue.stage.name,
    late_frozen_at: timestamp(issue.now),
    late_closings: await issue.closings(),
  };
  const next = isJudged ? 'It is not pushed.' : 'It is not pushed, and an agent looks at splitting it.';
  const announced = plan()
    .comment(`:straight_ruler: ${short(sha)} would add ${additions} lines, and the most is ${ceiling}. ${next}`)
    // The cycle is live before the hold, so that a close which interrupts this plan still undoes the hold.
    .record<LateFacts>({
      ...NO_VERDICT,
      ...frozen,
      late_result_verdict: isJudged ? 'single' : null,
      returned_candidate: null,
    })
    .emit('late_measurement', eventFields({ ...issue, state: { ...state, ...frozen } }));
  return hold(issue, cycle, announced).goTo('decomposing');
}
