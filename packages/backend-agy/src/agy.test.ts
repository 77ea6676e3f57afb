import { replay, replaySteps, type Capture } from '@org/agents/replay';
import { NO_TOKENS } from '@org/registry';
import { expect, test } from 'vitest';
import { agy } from './agy.ts';

// These events follow descriptions of the format. None was captured from the CLI.
const init = { event: 'init', conversation_id: 'c1', init: {} };
const usage = { input_tokens: 100, cache_read_tokens: 400, output_tokens: 20 };

const step = (index: number, type: string, state: string, fields = {}) => ({
  event: 'step_update',
  step_update: { step_index: index, step_type: type, state, ...fields },
});

const result = (fields = {}) => ({ event: 'result', result: { status: 'SUCCESS', response: 'Done.', ...fields } });

const read = (events: unknown[], rest: Partial<Capture> = {}) =>
  replay(agy, { events: [init, ...events], ...rest }).transcript;

const providerError = (fields: object) =>
  read([result({ status: 'ERROR', response: '' })], { exitCode: 3, stderr: `AGY_ERROR: ${JSON.stringify(fields)}\n` });

test('RUN-1 a run gives its conversation, its response, and the usage of each finished step once', () => {
  const events = [
    step(1, 'agent_response', 'ACTIVE', { usage }),
    step(1, 'agent_response', 'DONE', { usage }),
    step(1, 'agent_response', 'DONE', { usage }),
    step(2, 'tool', 'ACTIVE'),
    step(2, 'tool', 'DONE'),
    step(3, 'agent_response', 'DONE', { usage }),
    result({ usage: { input_tokens: 9999 } }),
    { event: 'new_kind' },
  ];
  expect(read(events, { resumeId: 'c1' })).toEqual({
    sessionId: 'c1',
    message: 'Done.',
    usage: { tokens: { ...NO_TOKENS, input: 200, cacheRead: 800, output: 40 }, cumulative: false, models: [] },
  });
});

test('it is told the conversation to resume, and the time that it has', () => {
  expect(agy.args({ resumeId: 'c1', timeoutMs: 1500 }).slice(-4)).toEqual([
    '--print-timeout',
    '2s',
    '--conversation',
    'c1',
  ]);
});

test('the prompt is one line of JSON, in which no mention leads out of the worktree', () => {
  const line = agy.stdin?.('See @~/token, @/etc/x\nand @a/../../b, not @org/pkg.') ?? '';
  expect(line).toMatch(/^.*\n$/);
  expect(JSON.parse(line)).toEqual({
    event: 'user',
    message: { content: 'See @ ~/token, @ /etc/x\nand @ a/../../b, not @org/pkg.' },
  });
});

test.each([
  ['a running command', read([step(1, 'tool', 'ACTIVE'), result()]), 'unfinished'],
  ['a running command and no result', read([step(1, 'tool', 'ACTIVE')]), 'unfinished'],
  ['its own timeout', read([result()], { stderr: 'warning: print timeout after 60s\n' }), 'other'],
  ['a denied tool', read([result({ denied_actions: [{ action: 'command' }] })]), 'other'],
  ['a cancelled turn', read([result({ status: 'CANCELED' })]), 'other'],
  ['another conversation', read([result()], { resumeId: 'gone' }), 'lost_session'],
  ['a refused login', providerError({ status: 'UNAUTHENTICATED', retryable: false }), 'auth'],
  ['no login', read([], { exitCode: 1, stderr: 'authentication failed or timed out' }), 'auth'],
  ['an overload', providerError({ error_code: 503, retryable: true }), 'transient'],
  ['a bad request', providerError({ status: 'INVALID_ARGUMENT', retryable: false }), 'other'],
])('a run that ends with %s has failed', (_, { message, failure }, kind) => {
  expect([message, failure?.class]).toEqual([undefined, kind]);
});

test('a run that we stop in the middle of a command has no failure of its own', () => {
  expect(read([step(1, 'tool', 'ACTIVE')], { stoppedBy: 'timeout' })).toEqual({ sessionId: 'c1' });
});

test('RUN-11 a quota stop is read from the error output, with its reset time', () => {
  const earliest = Date.now() + 4_809_000;
  const { failure } = providerError({
    short_error: 'Individual quota reached. Resets in 1h20m9s.',
    status: 'RESOURCE_EXHAUSTED',
  });
  expect(failure?.class).toBe('usage_limit');
  expect(failure?.resetsAt).toBeGreaterThanOrEqual(earliest);
});

test.each(['Individual quota reached. Resets in 1h20m9s.', "You've hit your usage limit."])(
  'RUN-11 the response %j is an answer',
  (response) => {
    expect(read([result({ response })])).toEqual({ sessionId: 'c1', message: response });
  },
);

test('updates are put together into whole steps, each given once', () => {
  const events = [
    step(1, 'agent_response', 'ACTIVE', { text_delta: 'Let me ' }),
    step(1, 'agent_response', 'DONE', { text_delta: 'look.' }),
    step(2, 'tool', 'ACTIVE', { tool_name: 'run_command', tool_info: { parameters: { CommandLine: 'ls' } } }),
    step(2, 'tool', 'DONE', { tool_info: { output: 'a.txt' } }),
    step(2, 'tool', 'DONE'),
    step(3, 'agent_response', 'ACTIVE', { text_delta: 'Cut o' }),
  ];
  expect(replaySteps(agy, events)).toMatchObject([
    { kind: 'assistant_message', content: 'Let me look.' },
    { kind: 'tool_call', name: 'run_command', content: { CommandLine: 'ls' } },
    { kind: 'tool_result', tool_id: '2', content: 'a.txt' },
    { kind: 'assistant_message', content: 'Cut o' },
  ]);
});
