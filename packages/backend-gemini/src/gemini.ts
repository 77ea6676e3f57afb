import {
  count,
  NO_TOKENS,
  recognise,
  word,
  type Backend,
  type Ending,
  type Failure,
  type RunState,
  type Signatures,
  type Usage,
} from '@org/registry';
import * as v from 'valibot';
import { geminiSteps } from './steps.ts';

const stats = v.object({
  total_tokens: count,
  input_tokens: count,
  cached: count,
  models: v.fallback(v.record(v.string(), v.unknown()), {}),
});

const resultEvent = v.object({
  type: v.literal('result'),
  status: word,
  error: v.optional(v.object({ type: word, message: word })),
  stats: v.optional(stats),
});

const streamEvent = v.variant('type', [
  resultEvent,
  v.object({ type: v.literal('init'), session_id: v.string() }),
  v.object({ type: v.literal('message'), role: v.literal('assistant'), content: v.string() }),
  v.object({ type: v.literal('tool_use') }),
  v.object({ type: v.literal('error'), message: v.string() }),
]);

const SIGNATURES: Signatures = [
  [/exhausted your (daily quota|capacity)/, 'usage_limit'],
  [/API key not valid|API key expired/, 'auth'],
  [/Error resuming session/, 'lost_session'],
  [/exceeds the maximum number of tokens/, 'overflow'],
  [/fetch failed|returned an empty response/, 'transient'],
];

/** With no room for the next request, the CLI reports a success that has no text. An empty reply is an error to it. */
const FULL: Failure = {
  class: 'overflow',
  message: 'gemini stopped with no answer, as it does when its context is full.',
};

const NOT_LOGGED_IN = 41;
const MENTION = /(?<!\\)@(?=\S)/g;
const ESCAPE_NOTE = 'In this message, a backslash before an at sign was added in transit. Read the text without it.';

export const gemini: Backend = {
  name: 'gemini',
  inherits: /^(GEMINI_|GOOGLE_(API_KEY|APPLICATION_CREDENTIALS|CLOUD_(PROJECT|LOCATION)|GEMINI_|GENAI_|VERTEX_))/,
  retryNotice: /^Attempt \d+ failed.*Retrying/,

  files: ({ GEMINI_CLI_HOME: home = '.', GOOGLE_APPLICATION_CREDENTIALS: key }) => ({
    folder: `${home}/.gemini`,
    login: ['oauth_creds.json', 'google_accounts.json'],
    settings: ['settings.json', '.env', 'GEMINI.md', 'commands/', 'extensions/', 'hooks/', 'policies/', 'skills/'],
    reads: key ? [key] : [],
  }),

  args: ({ resumeId }) => [
    '--output-format',
    'stream-json',
    '--approval-mode',
    'yolo',
    '--skip-trust',
    ...(resumeId ? ['--resume', resumeId] : []),
  ],

  // The CLI inlines whatever file an `@word` resembles. It has no switch for that, and passes the escape on to the model.
  stdin(prompt) {
    const escaped = prompt.replaceAll(MENTION, String.raw`\@`);
    return escaped === prompt ? prompt : `${ESCAPE_NOTE}\n\n${escaped}`;
  },

  steps: geminiSteps,

  reader(resumeId) {
    let sessionId: string | undefined;
    let text = '';
    let lastError: string | undefined;
    let last: v.InferOutput<typeof resultEvent> | undefined;
    const state = (): RunState => (last ? 'finished' : 'working');
    return {
      event(raw) {
        const { success, output: event } = v.safeParse(streamEvent, raw);
        if (!success) return state();
        switch (event.type) {
          case 'init':
            sessionId = event.session_id;
            if (resumeId && sessionId !== resumeId) return 'lost_session';
            break;
          case 'message':
            text += event.content;
            break;
          case 'tool_use':
            text = '';
            break;
          case 'error':
            lastError = event.message;
            break;
          case 'result':
            last = event;
        }
        return state();
      },
      finish(ending) {
        const usage = last?.stats && usageOf(last.stats);
        if (last?.status === 'success') return { sessionId, usage, ...(text ? { message: text } : { failure: FULL }) };
        // It answers our SIGTERM with a result, which is no failure of its own.
        if (ending.stoppedBy && (!last || last.error?.type === 'FatalCancellationError')) return { sessionId, usage };
        if (!last) return { sessionId, failure: classify(ending.stderr, ending) };
        const message = last.error?.message ?? lastError ?? 'gemini failed and gave no reason.';
        return { sessionId, usage, failure: classify(message, ending) ?? { class: 'other', message } };
      },
    };
  },
};

function classify(message: string, { exitCode }: Ending): Failure | undefined {
  const known = recognise(SIGNATURES, message);
  if (known) return known;
  // The CLI exits with the provider's HTTP status, of which an exit code holds the low byte.
  const isStatus = (status: number): boolean => exitCode === status % 256;
  if (exitCode === NOT_LOGGED_IN || [401, 403].some(isStatus)) return { class: 'auth', message };
  return [429, 500, 502, 503, 504].some(isStatus) ? { class: 'transient', message } : undefined;
}

/** `output_tokens` leaves out thinking, which is charged as output. */
function usageOf({
  total_tokens: total,
  input_tokens: input,
  cached,
  models,
}: v.InferOutput<typeof stats>): Usage | undefined {
  if (total === 0) return undefined;
  return {
    tokens: { ...NO_TOKENS, input, cached, output: total - input },
    cumulative: false,
    models: Object.keys(models),
  };
}
