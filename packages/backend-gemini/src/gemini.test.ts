import { captureNames, loadCapture, replay, replaySteps, type Capture } from '@org/agents/replay';
import { NO_TOKENS } from '@org/registry';
import { expect, test } from 'vitest';
import { gemini } from './gemini.ts';

const fixtures = new URL('../fixtures/', import.meta.url);

const read = (name: string, changes: Partial<Capture> = {}) =>
  replay(gemini, { ...loadCapture(fixtures, name), ...changes });

const ANSWERS = [
  ['success', 'All done.', 2],
  ['resume', 'Resumed.', 1],
] as const;

const FAILURES = [
  ['not-logged-in', 41, 'auth'],
  ['auth-400', 144, 'auth'],
  ['auth-401', 145, 'auth'],
  ['rate-limit-429', 173, 'transient'],
  ['overloaded-503', 247, 'transient'],
  ['connection-refused', 1, 'transient'],
  ['empty', 0, 'transient'],
  ['quota', 173, 'usage_limit'],
  ['usage-limit', 173, 'usage_limit'],
  ['resume-unknown', 42, 'lost_session'],
  ['context-overflow', 144, 'overflow'],
  ['context-full', 0, 'overflow'],
] as const;

test.each(ANSWERS)(
  '%s gives the text after the last tool call, and the usage of that run',
  (name, message, replies) => {
    const { transcript, states } = read(name);
    const tokens = { ...NO_TOKENS, input: 500 * replies, cached: 400 * replies, output: 20 * replies };
    expect(transcript).toEqual({
      sessionId: '0c5a7e11-63c8-40ce-93a3-bd45380830a0',
      message,
      usage: { tokens, cumulative: false, models: ['gemini-2.5-flash'] },
    });
    expect(states.slice(-2)).toEqual(['working', 'finished']);
  },
);

test.each(FAILURES)('%s, which exits %i, is a failure of class %s', (name, exitCode, kind) => {
  const { message, failure } = read(name, { exitCode }).transcript;
  expect([message, failure?.class]).toEqual([undefined, kind]);
});

test('every capture is read', () => {
  expect(new Set([...[...ANSWERS, ...FAILURES].map(([name]) => name), 'retrying'])).toEqual(captureNames(fixtures));
});

test('a usage limit lifts after the delay that it names', () => {
  const earliest = Date.now() + 4_809_000;
  expect(read('usage-limit').transcript.failure?.resetsAt).toBeGreaterThanOrEqual(earliest);
});

test('a run that times out while it retries has failed for the time being, and one that is shut down has not failed', () => {
  expect(read('retrying', { exitCode: 143, stoppedBy: 'timeout' }).transcript.failure?.class).toBe('transient');
  expect(read('retrying', { exitCode: 143, stoppedBy: 'shutdown' }).transcript.failure).toBeUndefined();
});

test('another session than the one to resume is a lost session', () => {
  expect(read('success', { resumeId: 'gone' }).transcript.failure?.class).toBe('lost_session');
});

test('mentions are escaped, and a prompt with none is left alone', () => {
  expect(gemini.stdin?.(String.raw`See @.env, a@b and \@c.`)).toContain(String.raw`See \@.env, a\@b and \@c.`);
  expect(gemini.stdin?.('Meet @ noon.')).toBe('Meet @ noon.');
});

test('OBS-8 a message that comes in pieces is one step, so that a secret in it can be found', () => {
  const piece = (content: string) => ({ type: 'message', role: 'assistant', content, delta: true });
  const events = [...loadCapture(fixtures, 'success').events, piece(' A sec'), piece('ret.')];
  expect(replaySteps(gemini, events).map(({ kind, content }) => [kind, content])).toEqual([
    ['assistant_message', 'Let me look.'],
    ['tool_call', { command: 'echo hi' }],
    ['tool_result', 'hi'],
    ['assistant_message', 'All done. A secret.'],
  ]);
});
