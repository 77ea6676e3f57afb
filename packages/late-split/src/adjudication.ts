import { whyNoAnswer, withoutCandidate } from '@org/delivery';
import { adjudicationPrompt, codeBlock, paragraphs, quote, readAdjudication } from '@org/prompts';
import { job, plan, type AgentRun, type Decision, type Guard, type Issue, type Plan } from '@org/registry';
import { publishAuthorized } from './authorization.ts';
import { eventFields, late, NO_VERDICT, retired, type LateFacts } from './facts.ts';
import { release } from './hold.ts';
import { lateSplit } from './split.ts';

/** A child this deep must be one change, or a person decides. */
const MAX_DEPTH = 3;
const GUIDANCE = { replyTo: 'developer' } as const;
const BY_A_NEW_RUN = { ...GUIDANCE, endsOn: ['reply', 'continue'], retries: 2 } as const;

/** Decides what becomes of an oversized commit, in place of the decomposing stage. */
export const adjudication: Guard = {
  name: 'adjudication',
  priority: 20,
  appliesTo: 'adjudicates',
  transitions: ['umbrella', 'implementing', 'validating', 'documenting', 'in_review', 'fixing', 'resolving_conflict'],
  parks: {
    late_single_decision: {
      ...GUIDANCE,
      endsOn: 'reply',
      summary: 'This change is too large, and the decomposer finds no safe way to split it.',
    },
    late_question: {
      endsOn: 'reply',
      replyTo: 'decomposer',
      summary: 'The decomposer has a question about this oversized change.',
    },
    late_content_drift: {
      ...GUIDANCE,
      summary: 'The issue was edited while its oversized commit was being decided on.',
      remedy: 'Undo the edit, say what the developer should change, or keep the commit as it is.',
      endsOn: ['reply', 'continue'],
      heals: ({ inbox }) => !inbox.edited,
    },
    late_evidence_missing: {
      ...GUIDANCE,
      summary: 'The oversized commit is not on this host.',
      endsOn: 'reply',
      heals: async (issue) => (await issue.git.history.resolve(late(issue).late_candidate_sha ?? '')) !== undefined,
    },
    late_adjudicator_timeout: { ...BY_A_NEW_RUN, summary: 'The decomposer ran out of time on this oversized change.' },
    late_manifest_invalid: {
      ...BY_A_NEW_RUN,
      summary: "The decomposer's answer on this oversized change cannot be used.",
    },
    late_result_unrecordable: { ...BY_A_NEW_RUN, summary: "The decomposer's answer is too long to be saved." },
    late_worktree_mutated: {
      ...GUIDANCE,
      summary: 'The decomposer changed the checkout, which it may only read, so its answer was not used.',
      remedy: 'Put the checkout back as it was.',
      endsOn: ['reply', 'continue'],
    },
    late_snapshot_failed: {
      ...BY_A_NEW_RUN,
      summary: 'The commit could not be saved on the remote, so nothing was split.',
    },
  },
  decide: async (issue) => (late(issue).late_candidate_sha ? adjudicate(issue) : undefined),
  results: { adjudicated },
};

async function adjudicate(issue: Issue): Promise<Decision> {
  const { inbox, resumed, git } = issue;
  const state = late(issue);
  const { late_candidate_sha: sha = '', candidate } = state;
  const isAnswer = resumed?.park.reason === 'late_question' && resumed.by === 'reply' && !inbox.drift;
  const isAboutEdit = resumed?.park.reason === 'late_content_drift';

  if (inbox.edited && !isAboutEdit) return plan().park('late_content_drift');
  if (candidate?.sha !== sha || (inbox.unread.length > 0 && !isAnswer)) return backToDeveloper(issue);
  if (inbox.edited && resumed?.by === 'reply') return plan().park('late_content_drift');
  if (inbox.edited) {
    // `continue` keeps the commit for the new text, and has it judged again.
    return plan()
      .change(inbox.baseline)
      .set<LateFacts>({
        ...NO_VERDICT,
        late_override_candidate_sha: null,
        candidate: { ...candidate, requirements: inbox.requirements },
      });
  }
  if (!(await git.history.resolve(sha)))
    return plan().park('late_evidence_missing', `It is \`${sha}\`, made on ${candidate.host}.`);

  switch (isAnswer ? undefined : state.late_result_verdict) {
    case 'single':
      return state.late_override_candidate_sha === sha ? publishAuthorized(issue) : askForAuthorization(issue);
    case 'question':
      return plan().park('late_question', quote(state.late_result_question ?? ''));
    case 'split':
      return lateSplit(issue);
    case undefined: {
      const { late_base_sha: base = '', late_additions: additions = 0, late_threshold: ceiling = 0 } = state;
      const prompt = adjudicationPrompt({ sha, base, additions, ceiling, maySplit: maySplit(issue) });
      const task = {
        role: 'decomposer',
        session: 'late',
        inWorktree: true,
        ifTrespassing: 'late_worktree_mutated',
      } as const;
      return job.agent('adjudicated', { ...task, prompt, fresh: !isAnswer, isAttempt: true });
    }
  }
}

/** The verdict is saved before anything follows from it, so it is never bought twice. */
function adjudicated(issue: Issue, run: AgentRun): Plan {
  const unjudged = plan().set<LateFacts>(NO_VERDICT);
  if (run.outcome === 'timeout') return unjudged.park('late_adjudicator_timeout');
  if (run.outcome === 'failed') return unjudged.park('late_manifest_invalid', whyNoAnswer(run));
  const reply = readAdjudication(run.message, late(issue).late_threshold ?? 0);
  if ('problem' in reply)
    return unjudged.park(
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

/** Guidance goes to the developer in the stage that the commit came from. Whatever comes of it meets the gate again. */
function backToDeveloper(issue: Issue): Plan {
  const { candidate, late_source_stage: source = 'implementing' } = late(issue);
  const back = release(issue)
    .followedBy(candidate ? withoutCandidate(candidate).steps : {})
    .followedBy(retired(issue, false).steps)
    .set<LateFacts>({ late_override_candidate_sha: null });
  if (!candidate || candidate.has_work) return back.goTo(source);
  // A rebase of ours would be made again, and stopped again, before anybody read the guidance. An answer comes first.
  return back
    .change({ set: { resuming: { reason: 'late_single_decision', by: 'reply', stage: 'fixing' } } })
    .goTo('fixing');
}

function askForAuthorization(issue: Issue): Plan {
  const { late_candidate_sha: sha, late_result_split_blocker: blocker = '' } = late(issue);
  const command = codeBlock(`/orchestrator authorize-oversized ${sha}`);
  return plan().park(
    'late_single_decision',
    paragraphs(codeBlock(blocker), 'To publish it as it is, comment just this:', command),
  );
}

/** A child whose depth is not on record is taken to be at the bound. */
function maySplit({ state }: Issue): boolean {
  return (state.late_ancestry_depth ?? (state.late_ancestry_parent ? MAX_DEPTH : 0)) < MAX_DEPTH;
}
