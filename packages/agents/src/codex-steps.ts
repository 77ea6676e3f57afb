import * as v from 'valibot';
import { word } from './fields.ts';
import type { RawStep, StepReader } from './steps.ts';

const itemEvent = v.object({
  type: v.picklist(['item.started', 'item.completed']),
  item: v.looseObject({ id: word, type: v.string(), tool: word }),
});

/** For each kind of tool, the fields that hold its input and its output. */
const TOOLS = new Map([
  ['command_execution', ['command', 'aggregated_output'] as const],
  ['file_change', ['changes', 'status'] as const],
  ['mcp_tool_call', ['arguments', 'result'] as const],
  ['web_search', ['query', 'action'] as const],
]);

export function codexSteps(): StepReader {
  const underWay = new Set<string | undefined>();
  return {
    event(raw) {
      const { success, output: event } = v.safeParse(itemEvent, raw);
      if (!success) return [];
      const { id, type, tool, ...item } = event.item;
      const fields = TOOLS.get(type);
      const isStart = event.type === 'item.started';
      if (!fields) return isStart ? [] : otherSteps(type, item);

      const named = { name: tool ?? type, tool_id: id };
      const call: RawStep = { kind: 'tool_call', ...named, content: item[fields[0]] };
      if (isStart) {
        underWay.add(id);
        return [call];
      }
      const result: RawStep = { kind: 'tool_result', ...named, content: item[fields[1]] ?? item['error'] };
      return underWay.delete(id) ? [result] : [call, result];
    },
  };
}

function otherSteps(type: string, item: Readonly<Record<string, unknown>>): RawStep[] {
  if (type === 'reasoning') return [];
  if (type === 'agent_message') return [{ kind: 'assistant_message', content: item['text'] }];
  return [{ kind: 'unsupported_item', name: type, content: item['message'] ?? item }];
}
