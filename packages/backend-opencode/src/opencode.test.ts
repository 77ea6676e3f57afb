import { captureNames, loadCapture, replay, replaySteps, type Capture } from '@org/agents/replay';
import { expect, test } from 'vitest';
import { opencode } from './opencode.ts';

const fixtures = new URL('../fixtures/', import.meta.url);

const read = (name: string, changes: Partial<Capture> = {}) =>
  replay(opencode, { ...loadCapture(fixtures, name), ...changes });

const ANSWERS = [
  ['success', 'All done.', 2],
  ['resume', 'Resumed.', 1],
] as const;

const FAILURES = [
  ['not-logged-in', 'auth'],
  ['auth-401', 'auth'],
  ['rate-limit-429', 'transient'],
  ['overloaded-529', 'transient'],
  ['connection-refused', 'transient'],
  ['credit-low', 'billing'],
  ['quota', 'billing'],
  ['resume-unknown', 'lost_session'],
  ['context-overflow', 'overflow'],
  // It goes on to answer, but exits 1 all the same.
  ['compacted', 'overflow'],
] as const;

test.each(ANSWERS)('%s gives the text of the last step, and the usage of that run', (name, message, turns) => {
  expect(read(name).transcript).toEqual({
    sessionId: 'ses_d29e5c22affewi4u7qRcV22Yoi',
    message,
    usage: {
      tokens: { input: 100 * turns, output: 20 * turns, cached: 0, cacheRead: 400 * turns, cacheWrite: 30 * turns },
      costUsd: expect.closeTo(0.0008325 * turns, 8),
      turns,
      cumulative: false,
      models: [],
    },
  });
});

test.each(FAILURES)('%s is a failure of class %s', (name, kind) => {
  const { message, failure } = read(name, { exitCode: 1 }).transcript;
  expect([message, failure?.class]).toEqual([undefined, kind]);
});

test('every capture is read', () => {
  expect(new Set([...[...ANSWERS, ...FAILURES].map(([name]) => name), 'retrying'])).toEqual(captureNames(fixtures));
});

test('a run that times out while it retries has failed for the time being', () => {
  expect(read('retrying', { exitCode: 143, stoppedBy: 'timeout' }).transcript.failure?.class).toBe('transient');
});

test('the summary of a compaction neither ends the run nor outlives a shutdown as its answer', () => {
  const events = loadCapture(fixtures, 'compacted').events.slice(1, 4);
  const { transcript, states } = replay(opencode, { events, stoppedBy: 'shutdown' });
  expect(states).not.toContain('finished');
  expect(transcript.message).toBeUndefined();
});

test('text before a tool call is no answer', () => {
  const events = loadCapture(fixtures, 'success').events.slice(0, 4);
  expect(replay(opencode, { events }).transcript.message).toBeUndefined();
});

test('a cost of 0 is an unknown price', () => {
  const tokens = { input: 9, output: 2, reasoning: 3, cache: { read: 0, write: 0 } };
  const events = [{ type: 'step_finish', sessionID: 's', part: { reason: 'stop', cost: 0, tokens } }];
  expect(replay(opencode, { events }).transcript.usage).toMatchObject({ costUsd: undefined, tokens: { output: 5 } });
});

test('its steps are numbered by reply', () => {
  expect(replaySteps(opencode, loadCapture(fixtures, 'success').events)).toMatchObject([
    { kind: 'assistant_message', content: 'Let me look.', turn: 1 },
    { kind: 'tool_call', name: 'bash', content: { command: 'echo hi' }, turn: 1 },
    { kind: 'tool_result', tool_id: 'toolu_2', content: 'hi\n', turn: 1 },
    { kind: 'assistant_message', content: 'All done.', turn: 2 },
  ]);
});
