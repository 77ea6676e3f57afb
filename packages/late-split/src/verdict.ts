import { whyNoAnswer } from '@org/delivery';
import { adjudicationPrompt, paragraphs, quote, readAdjudication } from '@org/prompts';
import { job, plan, type AgentRun, type Issue, type Job, type Plan } from '@org/registry';
import { eventFields, late, NO_VERDICT, type LateFacts } from './facts.ts';

/** A child this deep must be one change, or a person decides. */
const MAX_DEPTH = 3;

/** Only the answer to its question carries the decomposer's session on. */
export function askForVerdict(issue: Issue, isAnswer: boolean): Job {
  const {
    late_candidate_sha: sha = '',
    late_base_sha: base = '',
    late_additions: additions = 0,
    late_threshold: ceiling = 0,
  } = late(issue);
  return job.agent('adjudicated', {
    role: 'decomposer',
    session: 'late',
    prompt: adjudicationPrompt({ sha, base, additions, ceiling, maySplit: maySplit(issue) }),
    fresh: !isAnswer,
    isAttempt: true,
    inWorktree: true,
    ifTrespassing: 'late_worktree_mutated',
  });
}

/** The verdict is saved before anything follows from it, so it is never bought twice. */
export function adjudicated(issue: Issue, run: AgentRun): Plan {
  const unjudged = (reason: string, detail?: string): Plan =>
    plan()
      .set<LateFacts>(NO_VERDICT)
      .emit('late_failure', { ...eventFields(issue), failure: 'verdict' })
      .park(reason, detail);
  if (run.outcome === 'timeout') return unjudged('late_adjudicator_timeout');
  if (run.outcome === 'failed') return unjudged('late_manifest_invalid', whyNoAnswer(run));
  const reply = readAdjudication(run.message, late(issue).late_threshold ?? 0);
  if ('problem' in reply)
    return unjudged(
      'late_manifest_invalid',
      paragraphs(`Its manifest is refused: ${reply.problem}.`, quote(run.message)),
    );

  const bound = {
    decision: 'question',
    category: 'lineage_bound',
    question: `This comes of ${MAX_DEPTH} splits already, and may not be split again. Should it go out as one change, or be made smaller?`,
  } as const;
  const verdict = reply.decision === 'split' && !maySplit(issue) ? { ...reply, ...bound } : reply;
  return plan()
    .set<LateFacts>({
      late_result_verdict: verdict.decision,
      late_result_category: verdict.category,
      late_result_rationale: verdict.rationale,
      late_result_split_blocker: verdict.decision === 'single' ? verdict.split_blocker : null,
      late_result_question: verdict.decision === 'question' ? verdict.question : null,
      late_result_children: verdict.decision === 'split' ? verdict.children : null,
    })
    .emit('late_verdict', {
      ...eventFields(issue),
      verdict: verdict.decision,
      category: verdict.category,
      child_count: verdict.decision === 'split' ? verdict.children.length : undefined,
    })
    .ifNoRoom('late_result_unrecordable');
}

/** A child whose depth is not on record is taken to be at the bound. */
function maySplit({ state }: Issue): boolean {
  return (state.late_ancestry_depth ?? (state.late_ancestry_parent ? MAX_DEPTH : 0)) < MAX_DEPTH;
}
