import * as v from 'valibot';
import { NO_TOKENS, type Backend, type Failure, type FailureClass, type Usage } from './backend.ts';

const count = v.fallback(v.number(), 0);

const streamEvent = v.variant('type', [
  v.object({ type: v.literal('thread.started'), thread_id: v.string() }),
  v.object({
    type: v.literal('item.completed'),
    item: v.object({ type: v.literal('agent_message'), text: v.string() }),
  }),
  v.object({
    type: v.literal('turn.completed'),
    usage: v.optional(v.object({ input_tokens: count, cached_input_tokens: count, output_tokens: count })),
  }),
  v.object({ type: v.literal('turn.failed'), error: v.object({ message: v.string() }) }),
]);

/** The CLI names its failures in prose only. */
const SIGNATURES: readonly (readonly [RegExp, FailureClass])[] = [
  [/hit your usage limit/, 'usage_limit'],
  [/Quota exceeded/, 'billing'],
  [/unexpected status 401|Missing environment variable/, 'auth'],
  [/last status: 429|high demand|at capacity|unexpected status 5|stream disconnected/, 'transient'],
  [/no rollout found for thread id/, 'lost_session'],
  [/ran out of room|input_too_large/, 'overflow'],
];

function recognise(message: string): Failure | undefined {
  const found = SIGNATURES.find(([signature]) => signature.test(message));
  return found && { class: found[1], message };
}

export const codex: Backend = {
  name: 'codex',
  inherits: /^(OPENAI|CODEX)_/,

  args: (resumeId) => [
    'exec',
    '--json',
    '--dangerously-bypass-approvals-and-sandbox',
    ...(resumeId ? ['resume', resumeId] : []),
    '-',
  ],

  reader() {
    let sessionId: string | undefined;
    let latest = '';
    let message: string | undefined;
    let failure: Failure | undefined;
    let usage: Usage | undefined;
    return {
      event(raw) {
        const { success, output: event } = v.safeParse(streamEvent, raw);
        if (!success) return;
        switch (event.type) {
          case 'thread.started':
            sessionId = event.thread_id;
            return;
          case 'item.completed':
            latest = event.item.text;
            return;
          case 'turn.failed':
            failure = recognise(event.error.message) ?? { class: 'other', message: event.error.message };
            return;
          case 'turn.completed': {
            message = latest;
            if (!event.usage?.input_tokens) return;
            const { input_tokens: input, cached_input_tokens: cached, output_tokens: output } = event.usage;
            usage = { tokens: { ...NO_TOKENS, input, cached, output }, cumulative: true, models: [] };
          }
        }
      },
      finish(stderr) {
        if (failure || message === undefined) return { sessionId, usage, failure: failure ?? recognise(stderr) };
        return { sessionId, usage, message };
      },
    };
  },
};
