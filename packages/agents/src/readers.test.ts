import { describe, expect, test } from 'vitest';
import { NO_TOKENS, type Backend, type FailureClass } from './backend.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { captureNames, loadCapture, replay, type Capture } from './replay.ts';

const fixturesOf = (backend: Backend) => new URL(`../fixtures/${backend.name}/`, import.meta.url);
const eventsOf = (backend: Backend, name: string) => loadCapture(fixturesOf(backend), name).events;

const read = (backend: Backend, name: string, changes: Partial<Capture> = {}) =>
  replay(backend, { ...loadCapture(fixturesOf(backend), name), ...changes }).transcript;

const failed = (kind: FailureClass, text: string, resetsAt?: number) => ({
  failure: { class: kind, message: expect.stringContaining(text), resetsAt },
});

const claudeReplies = (count: number) => ({
  tokens: { input: 100 * count, output: 20 * count, cached: 0, cacheRead: 400 * count, cacheWrite: 30 * count },
  costUsd: expect.closeTo(0.00103 * count, 8),
  cumulative: false,
  models: ['claude-opus-5-6'],
});

const codexReplies = (count: number) => ({
  tokens: { ...NO_TOKENS, input: 500 * count, cached: 400 * count, output: 20 * count },
  cumulative: true,
  models: [],
});

/** Each capture, with the start of its session id and all else that is to be read from it. */
type Case = [name: string, session: string | undefined, transcript: object];

const CLAUDE: Case[] = [
  ['success', '63a343e0', { message: 'All done.', usage: { ...claudeReplies(2), turns: 2 } }],
  // Its running totals cover three replies, of which only one is this run's.
  ['resume', '63a343e0', { message: 'Resumed.', usage: { ...claudeReplies(1), turns: 1 } }],
  // Two results in one run.
  ['background-task', 'f073ea09', { message: 'second answer', usage: { ...claudeReplies(3), turns: 3 } }],
  ['usage-limit', '46b3bb17', failed('usage_limit', '5-hour limit', 1_798_888_965_000)],
  ['credit-low', '29d17b19', failed('billing', 'Credit balance')],
  ['auth-401', '581b4068', failed('auth', 'Invalid API key')],
  ['not-logged-in', '077e2d76', failed('auth', 'Not logged in')],
  ['rate-limit-429', 'e5dee2bf', failed('transient', '429')],
  ['server-500', '634f895b', failed('transient', '500')],
  ['overloaded-529', '04acd735', failed('transient', '529')],
  ['connection-refused', 'f3cdc165', failed('transient', 'ECONNREFUSED')],
  ['resume-unknown', '11111111', failed('lost_session', 'No conversation found')],
  ['context-overflow', '59136375', failed('overflow', 'Prompt is too long')],
  // It reports a cost, all of which earlier runs spent.
  ['context-overflow-resumed', 'aaaaaaaa', failed('overflow', 'Prompt is too long')],
  ['bad-model', '8591d78f', failed('other', 'selected model')],
  ['max-budget', '7e94cb96', { ...failed('other', 'maximum budget'), usage: { ...claudeReplies(1), turns: 1 } }],
  ['root-refused', undefined, {}],
  // With no result, the tokens are those that the reply began with.
  [
    'sigterm',
    'ed0fadfd',
    { usage: { tokens: { ...claudeReplies(1).tokens, output: 1 }, cumulative: false, models: [], turns: 0 } },
  ],
];

const CODEX: Case[] = [
  ['success', '01a2d5b4-dd55', { message: 'All done.', usage: codexReplies(2) }],
  // One reply is this run's. The total is marked cumulative, for the caller to subtract from.
  ['resume', '01a2d5b4-dd55', { message: 'Resumed.', usage: codexReplies(3) }],
  ['resume-unknown-name', '01a2d5b5-9806', { message: 'ok', usage: codexReplies(1) }],
  ['warning-item', '01a2d5b6-90b4', { message: 'ok', usage: codexReplies(1) }],
  ['usage-limit', '01a2d5b5-89e6', failed('usage_limit', 'try again at', expect.any(Number))],
  ['quota', '01a2d5b5-8b89', failed('billing', 'Quota exceeded')],
  ['auth-401', '01a2d5b5-85ce', failed('auth', '401')],
  ['missing-key', '01a2d5b5-999c', failed('auth', 'MOCK_API_KEY')],
  ['rate-limit-429', '01a2d5b5-8851', failed('transient', '429')],
  ['server-500', '01a2d5b5-8d17', failed('transient', 'high demand')],
  ['overloaded-503', '01a2d5b5-8f84', failed('transient', 'at capacity')],
  ['overloaded-529', '01a2d5b5-9120', failed('transient', '529')],
  ['resume-unknown', undefined, failed('lost_session', 'no rollout found')],
  ['context-overflow', '01a2d5b5-9380', failed('overflow', 'ran out of room')],
  ['prompt-too-large', '01a2d5b6-5c4c', failed('overflow', 'maximum length')],
  ['connection-refused', '01a2d5b5-6ab5', {}],
  ['sigterm', '01a2d5b6-def2', {}],
];

describe.each([
  { backend: claude, cases: CLAUDE },
  { backend: codex, cases: CODEX },
])('the $backend.name reader', ({ backend, cases }) => {
  test.each(cases)('reads %s', (name, session, transcript) => {
    const { sessionId, ...rest } = read(backend, name);
    expect(sessionId?.slice(0, session?.length)).toBe(session);
    expect(rest).toEqual(transcript);
  });

  test('has a case for every capture', () => {
    expect(new Set(cases.map(([name]) => name))).toEqual(captureNames(fixturesOf(backend)));
  });

  test('ignores what it does not know', () => {
    const noise = [undefined, null, 7, [], { type: 'new_kind' }, { type: 'item.completed' }, { type: 'assistant' }];
    const events = eventsOf(backend, 'success').flatMap((event) => [event, ...noise]);
    expect(read(backend, 'success', { events })).toEqual(read(backend, 'success'));
  });

  test('takes no answer from a run that stops before its last event', () => {
    const events = eventsOf(backend, 'success').slice(0, -1);
    expect(read(backend, 'success', { events }).message).toBeUndefined();
  });
});

test('claude is not finished at a result that a background command will follow with another', () => {
  const events = eventsOf(claude, 'background-task');
  const { states } = replay(claude, { events });
  expect(states[events.findIndex((event) => (event as { type: string }).type === 'result')]).toBe('working');
  expect(states.slice(-3)).toEqual(['working', 'working', 'finished']);
});

describe('claude, stopped between the results of a run with a background command', () => {
  const events = eventsOf(claude, 'background-task');
  const waiting = events.slice(0, 7);
  const inSecondTurn = events.slice(0, -1);

  test.each(['timeout', 'shutdown'] as const)('has no answer once it has gone on working (%s)', (stoppedBy) => {
    const { message, usage } = replay(claude, { events: inSecondTurn, stoppedBy, exitCode: 143 }).transcript;
    expect(message).toBeUndefined();
    expect(usage?.tokens, 'the unfinished turn is paid for too').toEqual({ ...claudeReplies(3).tokens, output: 41 });
  });

  test('keeps its answer if the command never ends, but not if a shutdown cut the wait short', () => {
    expect(replay(claude, { events: waiting, stoppedBy: 'timeout' }).transcript.message).toBe('first answer');
    expect(replay(claude, { events: waiting, stoppedBy: 'shutdown' }).transcript.message).toBeUndefined();
  });
});

test.each([
  { backend: claude, events: eventsOf(claude, 'connection-refused').slice(0, 2) },
  { backend: codex, events: eventsOf(codex, 'connection-refused') },
])('$backend.name, timed out while it retries, has failed for the time being', ({ backend, events }) => {
  const failureOf = (capture: Capture) => replay(backend, capture).transcript.failure?.class;
  expect(failureOf({ events, stoppedBy: 'timeout' })).toBe('transient');
  expect(failureOf({ events, stoppedBy: 'shutdown' })).toBeUndefined();
  expect(failureOf({ events: [...events, { type: 'further' }], stoppedBy: 'timeout' })).toBeUndefined();
});

test('nothing is taken from a thread that codex starts in the place of the one to resume', () => {
  expect(read(codex, 'resume-unknown-name', { resumeId: 'gone' })).toEqual(failed('lost_session', 'gone'));
});
