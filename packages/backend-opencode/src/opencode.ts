import {
  count,
  NO_TOKENS,
  recognise,
  sumTokens,
  word,
  type Backend,
  type Failure,
  type Signatures,
  type Usage,
} from '@org/registry';
import * as v from 'valibot';
import { finishedStep, opencodeSteps } from './steps.ts';

const reportedError = v.object({
  name: v.string(),
  data: v.fallback(v.object({ message: word, statusCode: count, isRetryable: v.optional(v.boolean()) }), {
    statusCode: 0,
  }),
});

const streamEvent = v.variant('type', [
  v.object({ type: v.literal('step_start'), sessionID: word }),
  v.object({ type: v.literal('text'), sessionID: word, part: v.object({ text: v.string() }) }),
  v.object({ type: v.literal('step_finish'), sessionID: word, part: finishedStep }),
  v.object({ type: v.literal('error'), sessionID: word, error: reportedError }),
]);

type Step = v.InferOutput<typeof finishedStep>;

/** Providers give these the status of a bad request or of a passing rate limit. */
const QUOTA_SIGNATURES: Signatures = [
  [/credit balance is too low|exceeded your current quota|insufficient (balance|credits)/i, 'billing'],
  [/usage limit/i, 'usage_limit'],
];

export const opencode: Backend = {
  name: 'opencode',
  // It could use any provider's key, and so is given none that was set for another CLI.
  inherits: /^OPENCODE_/,
  retryNotice: /message="stream error"/,
  // Its config can hold a key too.
  loginCheck: {
    args: ['auth', 'list'],
    absent: /\b0 credentials/,
    mayMiss: () => true,
    fix: 'Run opencode auth login.',
  },

  files: ({ XDG_DATA_HOME: data = '.local/share', XDG_CONFIG_HOME: config = '.config', ...env }) => ({
    folder: `${data}/opencode`,
    login: ['auth.json'],
    settings: [],
    reads: [`${config}/opencode`, env['OPENCODE_CONFIG'] ?? [], env['OPENCODE_CONFIG_DIR'] ?? []].flat(),
  }),

  args: ({ resumeId }) => [
    'run',
    '--format',
    'json',
    '--auto',
    // Only its log shows that it is retrying.
    '--print-logs',
    '--log-level',
    'ERROR',
    // With no title it asks a model for one, and leaves that call out of the usage.
    ...(resumeId ? ['--session', resumeId] : ['--title', 'orchestrator']),
  ],

  steps: opencodeSteps,

  reader() {
    const steps: Step[] = [];
    let sessionId: string | undefined;
    let texts: string[] = [];
    let message: string | undefined;
    let failure: Failure | undefined;
    return {
      // No event marks the end of a run: the summary of a compaction, which more work follows, looks like an answer.
      event(raw) {
        const { success, output: event } = v.safeParse(streamEvent, raw);
        if (!success) return 'working';
        sessionId ??= event.sessionID;
        switch (event.type) {
          case 'step_start':
            texts = [];
            message = undefined;
            break;
          case 'text':
            texts.push(event.part.text);
            break;
          case 'step_finish':
            steps.push(event.part);
            if (event.part.reason === 'stop') message = texts.join('\n\n');
            break;
          case 'error':
            failure = classify(event.error);
        }
        return 'working';
      },
      finish({ stderr, stoppedBy }) {
        const usage = usageOf(steps);
        if (stoppedBy === 'shutdown') return { sessionId, usage };
        if (!sessionId) return { failure: recognise([[/Session not found/, 'lost_session']], stderr) };
        return failure ? { sessionId, usage, failure } : { sessionId, usage, message };
      },
    };
  },
};

function classify({ name, data }: v.InferOutput<typeof reportedError>): Failure {
  const { message = name, statusCode: status, isRetryable } = data;
  if (name === 'ContextOverflowError') return { class: 'overflow', message };
  if (name === 'ProviderAuthError' || status === 401) return { class: 'auth', message };
  const passes = isRetryable || status === 429 || status >= 500;
  return recognise(QUOTA_SIGNATURES, message) ?? { class: passes ? 'transient' : 'other', message };
}

function usageOf(steps: readonly Step[]): Usage | undefined {
  if (steps.length === 0) return undefined;
  const parts = steps.map(({ tokens: { input, output, reasoning, cache } }) => ({
    ...NO_TOKENS,
    input,
    output: output + reasoning,
    cacheRead: cache.read,
    cacheWrite: cache.write,
  }));
  // It reports 0 for a model whose price it does not know.
  const costUsd = steps.reduce((total, { cost }) => total + cost, 0) || undefined;
  return { tokens: sumTokens(parts), costUsd, turns: steps.length, cumulative: false, models: [] };
}
