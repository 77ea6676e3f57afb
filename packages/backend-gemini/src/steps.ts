import { word, type Backend } from '@org/registry';
import * as v from 'valibot';

const anything = v.optional(v.unknown());

const streamEvent = v.variant('type', [
  v.object({ type: v.literal('message'), role: v.literal('assistant'), content: v.string() }),
  v.object({ type: v.literal('tool_use'), tool_name: word, tool_id: word, parameters: anything }),
  v.object({ type: v.literal('tool_result'), tool_id: word, output: anything, error: anything }),
]);

export const geminiSteps: Backend['steps'] = () => {
  let pieces = '';
  const said = (): { kind: 'assistant_message'; content: string }[] => {
    const content = pieces;
    pieces = '';
    return content ? [{ kind: 'assistant_message', content }] : [];
  };
  return {
    event(raw) {
      const { success, output: event } = v.safeParse(streamEvent, raw);
      if (!success) return [];
      if (event.type === 'message') {
        pieces += event.content;
        return [];
      }
      const { tool_id } = event;
      if (event.type === 'tool_result') return [{ kind: 'tool_result', tool_id, content: event.output ?? event.error }];
      return [...said(), { kind: 'tool_call', name: event.tool_name, tool_id, content: event.parameters }];
    },
    rest: said,
  };
};
