import { DECOMPOSE, whyNoAnswer } from '@org/delivery';
import { cut, decomposePrompt, paragraphs, quote, readDecomposerReply } from '@org/prompts';
import { definePlugin, defineStage, job, plan, type AgentRun, type Issue, type Plan } from '@org/registry';
import { keepChildren, keepWhole, split } from './outcomes.ts';

const FOR_THE_DECOMPOSER = { endsOn: 'reply', replyTo: 'decomposer' } as const;
const RETRYABLE = { ...FOR_THE_DECOMPOSER, endsOn: ['reply', 'continue'] } as const;

const decomposing = defineStage({
  name: 'decomposing',
  color: 'fbca04',
  description: 'An agent is sizing up the issue, or a commit that is too large',
  next: 'ready',
  transitions: ['implementing', 'blocked', 'umbrella'],
  traits: { adjudicates: true, mayOwe: true },
  parks: {
    decomposer_question: { ...FOR_THE_DECOMPOSER, summary: 'The decomposer has a question.' },
    decomposer_silent: { ...RETRYABLE, summary: "The decomposer's run ended without an answer." },
    decomposer_timeout: { ...RETRYABLE, summary: 'The decomposer ran out of time.' },
    decomposer_invalid_manifest: { ...RETRYABLE, summary: "The decomposer's answer cannot be used." },
  },

  async decide(issue) {
    if (!issue.setting(DECOMPOSE)) {
      return isWhollySplit(issue)
        ? keepChildren(issue, 'Decomposition is off, so the children stay as they are.').change(issue.inbox.baseline)
        : plan().comment('Decomposition is off, so this goes straight to the developer.').goTo('implementing');
    }
    const children = await Promise.all(
      (isWhollySplit(issue) ? (issue.state.children ?? []) : []).map((child) => issue.relative(child)),
    );
    const lines = children.flatMap((child) =>
      child ? `- #${child.number} (${child.stage.name}): ${child.title}` : [],
    );
    // A reply continues the conversation. An edit starts it again.
    const fresh = issue.resumed?.by !== 'reply' || issue.inbox.edited;
    return job.agent('sized', {
      role: 'decomposer',
      prompt: decomposePrompt(lines),
      fresh,
      isAttempt: lines.length === 0,
    });
  },

  results: { sized },
});

function sized(issue: Issue, run: AgentRun): Plan {
  if (run.outcome === 'timeout') return plan().park('decomposer_timeout');
  if (run.outcome === 'failed') return plan().park('decomposer_silent', whyNoAnswer(run));
  // The answer is to a question that has changed since, so it is asked again.
  if (issue.inbox.drift) return plan();

  const reply = readDecomposerReply(run.message);
  if (reply.kind === 'manifest')
    return reply.manifest.decision === 'single' ? keepWhole(issue, reply.manifest) : split(issue, reply.manifest);
  if (reply.kind === 'invalid') {
    return plan().park(
      'decomposer_invalid_manifest',
      paragraphs(`Its manifest is refused: ${reply.problem}.`, quote(run.message)),
    );
  }
  if (reply.kind === 'question' || !isWhollySplit(issue)) return plan().park('decomposer_question', quote(run.message));
  return keepChildren(issue, `:ok_hand: The children stay as they are:\n\n${quote(cut(reply.reason, 2000))}`);
}

/** A split that GitHub cut short has children that cannot stand for the whole. */
function isWhollySplit({
  state: { children = [], expected_children_count: expected = children.length },
}: Issue): boolean {
  return children.length > 0 && children.length === expected;
}

export default definePlugin({ name: 'decomposing', stages: [decomposing] });
