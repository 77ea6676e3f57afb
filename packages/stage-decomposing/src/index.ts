import { DECOMPOSE, whyNoAnswer } from '@org/delivery';
import { cut, DECOMPOSE_PROMPT, paragraphs, pathList, quote, readDecomposerReply, type Manifest } from '@org/prompts';
import {
  definePlugin,
  defineStage,
  fact,
  job,
  plan,
  timestamp,
  type AgentRun,
  type Issue,
  type Plan,
} from '@org/registry';

const LONGEST_SUMMARY = 8000;
const FOR_THE_DECOMPOSER = { endsOn: 'reply', replyTo: 'decomposer' } as const;
const RETRYABLE = { ...FOR_THE_DECOMPOSER, endsOn: ['reply', 'continue'] } as const;

const decomposing = defineStage({
  name: 'decomposing',
  color: 'fbca04',
  description: 'An agent is sizing up the issue',
  next: 'ready',
  transitions: ['implementing'],
  state: { decomposed_at: fact.time },
  parks: {
    decomposer_question: { ...FOR_THE_DECOMPOSER, summary: 'The decomposer has a question.' },
    decomposer_silent: { ...RETRYABLE, summary: "The decomposer's run ended without an answer." },
    decomposer_timeout: { ...RETRYABLE, summary: 'The decomposer ran out of time.' },
    decomposer_invalid_manifest: { ...RETRYABLE, summary: "The decomposer's answer cannot be used." },
  },

  decide(issue) {
    if (!issue.setting(DECOMPOSE)) {
      return plan().comment('Decomposition is off, so this goes straight to the developer.').goTo('implementing');
    }
    // A reply continues the conversation. An edit starts it again.
    const fresh = issue.resumed?.by !== 'reply' || issue.inbox.edited;
    return job.agent('sized', { role: 'decomposer', prompt: DECOMPOSE_PROMPT, fresh, isAttempt: true });
  },

  results: { sized },
});

function sized(issue: Issue, run: AgentRun): Plan {
  if (run.outcome === 'timeout') return plan().park('decomposer_timeout');
  if (run.outcome === 'failed') return plan().park('decomposer_silent', whyNoAnswer(run));
  // The answer is to a question that has changed since, so it is asked again.
  if (issue.inbox.drift) return plan();

  const reply = readDecomposerReply(run.message);
  switch (reply.kind) {
    case 'question':
      return plan().park('decomposer_question', quote(run.message));
    case 'invalid':
      return plan().park(
        'decomposer_invalid_manifest',
        paragraphs(`Its manifest is refused: ${reply.problem}.`, quote(run.message)),
      );
    case 'manifest':
      return plan()
        .comment(cut(summaryOf(reply.manifest), LONGEST_SUMMARY))
        .set<{ decomposed_at: string }>({ decomposed_at: timestamp(issue.now) })
        .advance();
  }
}

function summaryOf({ rationale, affected_files: files, notes }: Manifest): string {
  return paragraphs(
    ':mag: This fits one pull request.',
    rationale && quote(rationale),
    files.length > 0 && `**Files**\n\n${pathList(files)}`,
    notes && `**Notes**\n\n${quote(notes)}`,
  );
}

export default definePlugin({ name: 'decomposing', stages: [decomposing] });
