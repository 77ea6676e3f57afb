import {
  count,
  NO_TOKENS,
  recognise,
  sumTokens,
  word,
  type Backend,
  type Failure,
  type RunState,
  type Signatures,
  type Tokens,
} from '@org/registry';
import * as v from 'valibot';
import { agySteps } from './steps.ts';

const stepUsage = v.pipe(
  v.object({ input_tokens: count, cache_read_tokens: count, output_tokens: count }),
  v.transform((usage): Tokens => ({
    ...NO_TOKENS,
    input: usage.input_tokens,
    cacheRead: usage.cache_read_tokens,
    output: usage.output_tokens,
  })),
);

const step = v.object({ step_index: count, step_type: word, state: word, usage: v.nullish(stepUsage) });

const result = v.object({
  status: word,
  response: word,
  error: v.optional(v.unknown()),
  denied_actions: v.fallback(v.array(v.unknown()), []),
});

const streamEvent = v.variant('event', [
  v.object({ event: v.literal('init'), conversation_id: v.string() }),
  v.object({ event: v.literal('step_update'), step_update: step }),
  v.object({ event: v.literal('result'), result }),
]);

type Step = v.InferOutput<typeof step>;
type Result = v.InferOutput<typeof result>;

const SIGNATURES: Signatures = [
  [/quota reached/i, 'usage_limit'],
  [/UNAUTHENTICATED|authentication failed or timed out/, 'auth'],
  [/RESOURCE_EXHAUSTED|UNAVAILABLE|"retryable": ?true|"error_code": ?"?(429|5\d\d)\b/, 'transient'],
];

/** An `@` before a path that may lead out of the worktree. */
const OUTWARD_MENTION = /(?<!\w)@(?=["']?(?:[/~]|[^\s@]*\.\.\/))/g;

export const agy: Backend = {
  name: 'agy',
  inherits: /^(AGY|ANTIGRAVITY)_/,
  limitsAreErrors: true,

  // The name of its login file is not known, so SANDBOX_WRITE has to give it.
  files: () => ({ folder: '.gemini/antigravity-cli', login: [], settings: ['settings.json'] }),

  args: ({ resumeId, timeoutMs }) => [
    '--dangerously-skip-permissions',
    '--output-format',
    'stream-json',
    '--input-format',
    'stream-json',
    // Its own default would cut a long run short.
    '--print-timeout',
    `${Math.ceil(timeoutMs / 1000)}s`,
    ...(resumeId ? ['--conversation', resumeId] : []),
  ],

  // No switch for file mentions is known, so a space parts the `@` from its path.
  stdin: (prompt) =>
    `${JSON.stringify({ event: 'user', message: { content: prompt.replaceAll(OUTWARD_MENTION, '@ ') } })}\n`,

  steps: agySteps,

  reader(resumeId) {
    const steps = new Map<number, Step>();
    let sessionId: string | undefined;
    let last: Result | undefined;
    const state = (): RunState => (last ? 'finished' : 'working');
    return {
      event(raw) {
        const { success, output: event } = v.safeParse(streamEvent, raw);
        if (!success) return state();
        switch (event.event) {
          case 'init':
            sessionId = event.conversation_id;
            if (resumeId && sessionId !== resumeId) return 'lost_session';
            break;
          case 'step_update': {
            const update = event.step_update;
            const known = steps.get(update.step_index);
            steps.set(update.step_index, {
              ...update,
              step_type: update.step_type ?? known?.step_type,
              state: update.state ?? known?.state,
              usage: update.usage ?? known?.usage,
            });
            break;
          }
          case 'result':
            last = event.result;
        }
        return state();
      },
      finish({ stderr, stoppedBy }) {
        // The result's own figures run on across resumes.
        const used = [...steps.values()].flatMap((one) => (one.state === 'DONE' && one.usage) || []);
        const usage = used.length > 0 ? { tokens: sumTokens(used), cumulative: false, models: [] } : undefined;
        if (stoppedBy && !last) return { sessionId, usage };
        const failure = providerFailure(last, stderr) ?? hiddenFailure(last, [...steps.values()], stderr);
        return failure ? { sessionId, usage, failure } : { sessionId, usage, message: last && (last.response ?? '') };
      },
    };
  },
};

/** Goes by error output alone: the response is the agent's, whatever it says. */
function providerFailure(last: Result | undefined, stderr: string): Failure | undefined {
  if (last?.status === 'SUCCESS' && last.response?.trim()) return undefined;
  const error = typeof last?.error === 'string' ? last.error : JSON.stringify(last?.error ?? undefined);
  const reported = stderr.match(/^AGY_ERROR:.*/gm)?.at(-1);
  const message = [error, reported].filter(Boolean).join('\n');
  return (
    recognise(SIGNATURES, message) ??
    recognise(SIGNATURES, stderr) ??
    (message ? { class: 'other', message } : undefined)
  );
}

/** What the CLI may report as a success. */
function hiddenFailure(last: Result | undefined, steps: readonly Step[], stderr: string): Failure | undefined {
  const timeout = /^.*print timeout after.*/m.exec(stderr)?.[0];
  if (timeout) return { class: 'other', message: timeout };
  if (last?.denied_actions.length)
    return { class: 'other', message: `agy was denied a tool: ${JSON.stringify(last.denied_actions)}` };
  if (steps.some((one) => one.step_type === 'tool' && one.state === 'ACTIVE')) {
    return { class: 'unfinished', message: 'agy ended while one of its commands was still running.' };
  }
  return last && last.status !== 'SUCCESS'
    ? { class: 'other', message: `agy ended with the status ${last.status}.` }
    : undefined;
}
