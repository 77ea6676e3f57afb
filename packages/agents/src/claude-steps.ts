import * as v from 'valibot';
import { count, word } from './fields.ts';
import type { RawStep, StepReader, TurnUsage } from './steps.ts';

const names = v.fallback(v.array(v.string()), []);
const anything = v.optional(v.unknown());

const block = v.object({
  type: v.string(),
  text: word,
  id: word,
  name: word,
  input: anything,
  tool_use_id: word,
  content: anything,
});
const blocks = v.array(block);

// A reply's `output_tokens` is sent before the reply has been written, so it says nothing.
const usage = v.object({ input_tokens: count, cache_read_input_tokens: count, cache_creation_input_tokens: count });

const streamEvent = v.variant('type', [
  v.object({ type: v.literal('system'), subtype: v.literal('init'), tools: names, skills: names }),
  v.object({
    type: v.picklist(['assistant', 'user']),
    message: v.object({ id: word, model: word, usage: v.nullish(usage), content: v.union([v.string(), blocks]) }),
  }),
]);

type Block = v.InferOutput<typeof block>;

export function claudeSteps(): StepReader {
  let loaded = { tools: [] as string[], skills: [] as string[] };
  const replies = new Map<string | undefined, TurnUsage>();
  return {
    event(raw) {
      const { success, output: event } = v.safeParse(streamEvent, raw);
      if (!success) return [];
      if (event.type === 'system') {
        loaded = { tools: event.tools, skills: event.skills };
        return [];
      }
      const { id, model, usage: used, content } = event.message;
      // Each block of a reply comes in an event of its own.
      if (event.type === 'assistant' && !replies.has(id)) {
        replies.set(id, {
          turn: replies.size + 1,
          model,
          input_tokens: used?.input_tokens ?? 0,
          cache_read_tokens: used?.cache_read_input_tokens ?? 0,
          cache_write_tokens: used?.cache_creation_input_tokens ?? 0,
        });
      }
      const turn = replies.get(id)?.turn ?? replies.size;
      const kind = `${event.type}_message` as const;
      if (typeof content === 'string') return [{ kind, content, turn }];
      return content.flatMap((one) => stepsOf(one, kind)).map((step) => ({ ...step, turn }));
    },
    turns: () => [...replies.values()],
    loaded: () => loaded,
  };
}

function stepsOf(one: Block, kind: RawStep['kind']): RawStep[] {
  switch (one.type) {
    case 'text':
      return [{ kind, content: one.text }];
    case 'tool_use':
      return [{ kind: 'tool_call', name: one.name, tool_id: one.id, content: one.input }];
    case 'tool_result':
      return [{ kind: 'tool_result', tool_id: one.tool_use_id, content: textOf(one.content) }];
    case 'thinking':
    case 'redacted_thinking':
      return [];
    default:
      return [{ kind: 'unsupported_item', name: one.type, content: '' }];
  }
}

/** An image is named, and its bytes are left out. */
function textOf(content: unknown): unknown {
  const { success, output } = v.safeParse(blocks, content);
  return success ? output.map(({ type, text }) => text ?? `[${type}]`).join('\n') : content;
}
