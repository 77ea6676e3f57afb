import { count, word, type Backend } from '@org/registry';
import * as v from 'valibot';

const anything = v.optional(v.unknown());

export const finishedStep = v.object({
  reason: word,
  cost: count,
  tokens: v.object({ input: count, output: count, reasoning: count, cache: v.object({ read: count, write: count }) }),
});

const toolPart = v.object({
  tool: word,
  callID: word,
  state: v.object({ input: anything, output: anything, error: anything }),
});

const streamEvent = v.variant('type', [
  v.object({ type: v.literal('step_finish'), part: finishedStep }),
  v.object({ type: v.literal('text'), part: v.object({ text: v.string() }) }),
  v.object({ type: v.literal('tool_use'), part: toolPart }),
]);

/** The CLI tells of a tool only once it has finished. */
export const opencodeSteps: Backend['steps'] = () => {
  const finished: v.InferOutput<typeof finishedStep>[] = [];
  return {
    event(raw) {
      const { success, output: event } = v.safeParse(streamEvent, raw);
      if (!success) return [];
      if (event.type === 'step_finish') {
        finished.push(event.part);
        return [];
      }
      const turn = finished.length + 1;
      if (event.type === 'text') return [{ kind: 'assistant_message', content: event.part.text, turn }];
      const { tool: name, callID: tool_id, state } = event.part;
      return [
        { kind: 'tool_call', name, tool_id, content: state.input, turn },
        { kind: 'tool_result', name, tool_id, content: state.output ?? state.error, turn },
      ];
    },
    turns: () =>
      finished.map(({ tokens, cost }, index) => ({
        turn: index + 1,
        input_tokens: tokens.input,
        output_tokens: tokens.output + tokens.reasoning,
        cache_read_tokens: tokens.cache.read,
        cache_write_tokens: tokens.cache.write,
        cost_usd: cost || undefined,
      })),
  };
};
