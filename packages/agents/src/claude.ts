import * as v from 'valibot';
import {
  NO_TOKENS,
  sumTokens,
  type Backend,
  type FailureClass,
  type RunState,
  type Tokens,
  type Usage,
} from './backend.ts';
import { claudeSteps } from './claude-steps.ts';
import { count, word } from './fields.ts';
import { noticeIn } from './notices.ts';

const apiUsage = v.pipe(
  v.object({
    input_tokens: count,
    output_tokens: count,
    cache_read_input_tokens: count,
    cache_creation_input_tokens: count,
  }),
  v.transform((usage): Tokens => ({
    ...NO_TOKENS,
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.cache_read_input_tokens,
    cacheWrite: usage.cache_creation_input_tokens,
  })),
);

const modelUsage = v.object({
  costUSD: count,
  inputTokens: count,
  outputTokens: count,
  cacheReadInputTokens: count,
  cacheCreationInputTokens: count,
});

const resultEvent = v.object({
  type: v.literal('result'),
  session_id: word,
  is_error: v.fallback(v.boolean(), false),
  result: word,
  errors: v.fallback(v.array(v.string()), []),
  num_turns: count,
  api_error: word,
  terminal_reason: word,
  startup_failure_reason: word,
  usage: v.optional(apiUsage),
  model_usage_since_last_result: v.optional(v.record(v.string(), modelUsage)),
});

const streamEvent = v.variant('type', [
  resultEvent,
  v.object({ type: v.literal('system'), session_id: word, subtype: word, tasks: v.optional(v.array(v.unknown())) }),
  v.object({
    type: v.literal('rate_limit_event'),
    session_id: word,
    rate_limit_info: v.object({ status: word, resetsAt: v.optional(v.number()) }),
  }),
  v.object({
    type: v.literal('assistant'),
    session_id: word,
    error: word,
    message: v.object({ id: word, usage: v.optional(apiUsage) }),
  }),
]);

type Result = v.InferOutput<typeof resultEvent>;

const ERROR_CLASSES: Readonly<Record<string, FailureClass>> = {
  billing_error: 'billing',
  authentication_failed: 'auth',
  rate_limit: 'transient',
  server_error: 'transient',
};

/** The CLI refuses its bypass flag to root, but accepts a list of allowed tools. */
function permissions(): string[] {
  return process.getuid?.() === 0
    ? [
        '--permission-mode',
        'dontAsk',
        '--allowedTools',
        'Bash,Edit,Write,Read,Glob,Grep,NotebookEdit,WebFetch,WebSearch',
      ]
    : ['--dangerously-skip-permissions'];
}

export const claude: Backend = {
  name: 'claude',
  inherits: /^(ANTHROPIC|CLAUDE)_/,
  // Otherwise an `@path` in an issue would inline that file.
  env: { CLAUDE_CODE_DISABLE_FILE_MENTIONS: '1' },
  loginCheck: { args: ['auth', 'status'], fix: 'Run claude auth login, or set ANTHROPIC_API_KEY.' },

  files: ({ CLAUDE_CONFIG_DIR: folder }) => ({
    folder: folder ?? '.claude',
    login: ['.credentials.json'],
    settings: [
      'settings.json',
      'CLAUDE.md',
      'agents/',
      'commands/',
      'hooks/',
      'plugins/',
      'rules/',
      'skills/',
      ...(folder ? ['.claude.json'] : []),
    ],
    reads: folder ? [] : ['.claude.json'],
  }),

  args: ({ resumeId }) => [
    '-p',
    ...permissions(),
    '--output-format',
    'stream-json',
    '--verbose',
    ...(resumeId ? ['--resume', resumeId] : []),
  ],

  steps: claudeSteps,

  reader() {
    const results: Result[] = [];
    const frames = new Map<string | undefined, Tokens>();
    let sessionId: string | undefined;
    let errorKind: string | undefined;
    let resetsAt: number | undefined;
    let inTurn = true;
    let backgroundTasks = 0;
    // A background command that ends after a result starts another turn, with a result of its own.
    const state = (): RunState => (inTurn || backgroundTasks > 0 ? 'working' : 'finished');
    return {
      event(raw) {
        const { success, output: event } = v.safeParse(streamEvent, raw);
        if (!success) return state();
        sessionId = event.session_id ?? sessionId;
        switch (event.type) {
          case 'system':
            if (event.subtype === 'api_retry') return 'retrying';
            if (event.subtype === 'init') inTurn = true;
            if (event.subtype === 'background_tasks_changed') backgroundTasks = event.tasks?.length ?? 0;
            break;
          case 'rate_limit_event': {
            const { status, resetsAt: seconds } = event.rate_limit_info;
            resetsAt = status === 'rejected' && seconds ? seconds * 1000 : undefined;
            break;
          }
          case 'assistant':
            inTurn = true;
            errorKind = event.error;
            if (event.message.usage) frames.set(event.message.id, event.message.usage);
            break;
          case 'result':
            inTurn = false;
            results.push(event);
        }
        return state();
      },
      finish() {
        const last = results.at(-1);
        const usage = usageOf(results, [...frames.values()]);
        if (!last) return { sessionId, usage };
        const message = last.result ?? last.errors.join('\n');
        const notice = noticeIn(message);
        if (!last.is_error && !notice) return { sessionId, usage, message };
        const kind = notice === 'usage_limit' ? notice : (classify(last, errorKind) ?? notice ?? 'other');
        const failure = { class: kind, message, resetsAt: kind === 'usage_limit' ? resetsAt : undefined };
        return { sessionId, usage, failure };
      },
    };
  },
};

function classify(result: Result, errorKind = ''): FailureClass | undefined {
  if (result.api_error === 'usage_limit_reached') return 'usage_limit';
  if (result.startup_failure_reason === 'resume_target_not_found') return 'lost_session';
  if (result.terminal_reason === 'prompt_too_long') return 'overflow';
  return ERROR_CLASSES[errorKind];
}

/** `total_cost_usd` runs on across resumes, so a run's own cost comes from the figures since each result. */
function usageOf(results: readonly Result[], frames: readonly Tokens[]): Usage | undefined {
  const turns = results.reduce((total, result) => total + result.num_turns, 0);
  const perModel = results.flatMap((result) => Object.entries(result.model_usage_since_last_result ?? {}));
  if (perModel.length > 0) {
    const tokens = perModel.map(([, used]) => ({
      ...NO_TOKENS,
      input: used.inputTokens,
      output: used.outputTokens,
      cacheRead: used.cacheReadInputTokens,
      cacheWrite: used.cacheCreationInputTokens,
    }));
    const costUsd = perModel.reduce((total, [, used]) => total + used.costUSD, 0);
    return {
      tokens: sumTokens(tokens),
      costUsd,
      turns,
      cumulative: false,
      models: [...new Set(perModel.map(([name]) => name))],
    };
  }
  // A run that was cut short has no result, but the messages it got were paid for.
  const reported = results.flatMap((result) => result.usage ?? []);
  const tokens = sumTokens(reported.length > 0 ? reported : frames);
  return Object.values(tokens).some(Boolean) ? { tokens, turns, cumulative: false, models: [] } : undefined;
}
