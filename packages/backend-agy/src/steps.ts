import { count, word, type Backend } from '@org/registry';
import * as v from 'valibot';

const stepEvent = v.object({
  event: v.literal('step_update'),
  step_update: v.object({
    step_index: count,
    step_type: word,
    state: word,
    text_delta: word,
    tool_name: word,
    tool_info: v.fallback(v.record(v.string(), v.unknown()), {}),
  }),
});

interface OpenStep {
  readonly type: string | undefined;
  readonly text: string;
}

/** A step comes as updates, of which the later ones may leave out its type. */
export const agySteps: Backend['steps'] = () => {
  const open = new Map<number, OpenStep>();
  const done = new Set<number>();
  return {
    event(raw) {
      const { success, output: event } = v.safeParse(stepEvent, raw);
      if (!success || done.has(event.step_update.step_index)) return [];
      const { step_index: index, step_type, state, text_delta = '', tool_name: name, tool_info } = event.step_update;
      const known = open.get(index);
      const step = { type: step_type ?? known?.type, text: (known?.text ?? '') + text_delta };
      const isOver = state !== undefined && state !== 'ACTIVE';
      open.set(index, step);
      if (isOver) {
        open.delete(index);
        done.add(index);
      }
      if (step.type !== 'tool') return isOver ? said(step) : [];

      const { output, error, parameters, ...others } = tool_info;
      const named = { name, tool_id: String(index) };
      const call = { kind: 'tool_call', ...named, content: parameters ?? others } as const;
      const result = { kind: 'tool_result', ...named, content: output ?? error ?? step.text } as const;
      return [...(known ? [] : [call]), ...(isOver ? [result] : [])];
    },
    rest: () => [...open.values()].flatMap(said),
  };
};

function said({ type, text }: OpenStep): { kind: 'assistant_message'; content: string }[] {
  return type === 'agent_response' && text ? [{ kind: 'assistant_message', content: text }] : [];
}
