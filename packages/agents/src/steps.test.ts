import { expect, test } from 'vitest';
import { claude, codex } from './index.ts';
import { loadCapture, replaySteps } from './replay.ts';

const eventsOf = (name: string) => loadCapture(new URL('../fixtures/', import.meta.url), name).events;

test("claude's steps are numbered by reply, with images named and thinking left out", () => {
  const content = [
    { type: 'text', text: 'A picture:' },
    { type: 'image', source: { data: 'AAAA' } },
  ];
  const more = [
    { type: 'assistant', message: { id: 'm3', content: [{ type: 'thinking' }, { type: 'new_kind' }] } },
    { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 't', content }] } },
    null,
  ];
  expect(replaySteps(claude, [...eventsOf('claude/success'), ...more])).toMatchObject([
    { kind: 'tool_call', name: 'Bash', tool_id: 'toolu_mye7qhew2', content: { description: 'scripted' }, turn: 1 },
    { kind: 'tool_result', tool_id: 'toolu_mye7qhew2', content: '2', turn: 1 },
    { kind: 'assistant_message', content: 'All done.', turn: 2 },
    { kind: 'unsupported_item', name: 'new_kind', turn: 3 },
    { kind: 'tool_result', content: 'A picture:\n[image]', turn: 3 },
  ]);
});

test("each of codex's tools gives one call and one result, whether or not its start was announced", () => {
  const more = [
    { type: 'item.completed', item: { id: 'f', type: 'file_change', changes: [{ path: 'a' }], status: 'completed' } },
    { type: 'item.completed', item: { id: 'e', type: 'error', message: 'No metadata.' } },
  ];
  expect(replaySteps(codex, [...eventsOf('codex/success'), ...more])).toMatchObject([
    { kind: 'tool_call', tool_id: 'item_0', content: expect.stringContaining('echo change') },
    { kind: 'tool_result', tool_id: 'item_0', content: '3\n' },
    { kind: 'assistant_message', content: 'All done.' },
    { kind: 'tool_call', name: 'file_change', content: [{ path: 'a' }] },
    { kind: 'tool_result', content: 'completed' },
    { kind: 'unsupported_item', name: 'error', content: 'No metadata.' },
  ]);
});
