import { withoutCandidate, type Candidate } from '@org/delivery';
import { quote } from '@org/prompts';
import { plan, type Decision, type Guard, type Issue, type Plan } from '@org/registry';
import { askForAuthorization, publishAuthorized } from './authorization.ts';
import { GENERATION_ENDED, late, NO_VERDICT, type LateFacts } from './facts.ts';
import { handBack, release } from './hold.ts';
import { isSplitting, lateSplit } from './split.ts';
import { adjudicated, askForVerdict } from './verdict.ts';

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
    late_unauthorized_exemption: {
      ...GUIDANCE,
      endsOn: 'reply',
      summary: 'This change is too large. It is on record as exempt, but no authorization on record matches it.',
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
  if (inbox.edited) return resumed?.by === 'reply' ? plan().park('late_content_drift') : judgeAgain(issue, candidate);
  if (!(await git.history.resolve(sha)))
    return plan().park('late_evidence_missing', `It is \`${sha}\`, made on ${candidate.host}.`);
  // Somebody has pushed meanwhile, and a split would close the pull request over work that no child gets.
  const hasChildren = isSplitting(issue) && (state.children?.length ?? 0) > 0;
  if (!hasChildren && (await git.remote()).head !== candidate.lease) return handBack(issue);

  switch (isAnswer ? undefined : state.late_result_verdict) {
    case 'single':
      return state.late_override_candidate_sha === sha ? publishAuthorized(issue) : askForAuthorization(issue);
    case 'question':
      return plan().park('late_question', quote(state.late_result_question ?? ''));
    case 'split':
      return lateSplit(issue);
    case undefined:
      return askForVerdict(issue, isAnswer);
  }
}

/** Keeps the commit for the issue's new text. */
function judgeAgain({ inbox }: Issue, candidate: Candidate): Plan {
  return plan()
    .change(inbox.baseline)
    .set<LateFacts>({ ...NO_VERDICT, candidate: { ...candidate, requirements: inbox.requirements } });
}

/** Guidance goes to the developer in the stage that the commit came from. Whatever comes of it meets the gate again. */
function backToDeveloper(issue: Issue): Plan {
  const { candidate, late_source_stage: source = 'implementing' } = late(issue);
  const back = release(issue).change(GENERATION_ENDED);
  if (!candidate) return back.goTo(source);
  const dropped = back.followedBy(withoutCandidate(candidate).steps);
  // A rebase of ours would be made again, and stopped again, before anybody read the guidance.
  return candidate.has_work
    ? dropped.set({ returned_candidate: candidate }).goTo(source)
    : dropped.handOver('fixing', 'late_single_decision');
}
