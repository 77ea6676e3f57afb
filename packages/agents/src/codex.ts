import * as v from 'valibot';
import { NO_TOKENS, type Backend, type Failure, type RunState, type Usage } from './backend.ts';
import { codexSkills } from './codex-skills.ts';
import { codexSteps } from './codex-steps.ts';
import { count } from './fields.ts';
import { recognise, type Signatures } from './signatures.ts';

const streamEvent = v.variant('type', [
  v.object({ type: v.literal('thread.started'), thread_id: v.string() }),
  v.object({
    type: v.literal('item.completed'),
    item: v.object({ type: v.literal('agent_message'), text: v.string() }),
  }),
  v.object({
    type: v.literal('turn.completed'),
    usage: v.optional(v.object({ input_tokens: count, cached_input_tokens: count, output_tokens: count })),
  }),
  v.object({ type: v.literal('error'), message: v.string() }),
  v.object({ type: v.literal('turn.failed'), error: v.object({ message: v.string() }) }),
]);

/** The CLI names its failures in prose only. */
const SIGNATURES: Signatures = [
  [/hit your usage limit/, 'usage_limit'],
  [/Quota exceeded/, 'billing'],
  [/unexpected status 401|Missing environment variable/, 'auth'],
  [/last status: 429|high demand|at capacity|unexpected status 5|stream disconnected/, 'transient'],
  [/no rollout found for thread id/, 'lost_session'],
  [/ran out of room|input_too_large/, 'overflow'],
];

export const codex: Backend = {
  name: 'codex',
  inherits: /^(OPENAI|CODEX)_/,
  loginCheck: {
    args: ['login', 'status'],
    mayMiss: (env) => Object.keys(env).some((name) => /_(KEY|TOKEN)$/.test(name)),
    fix: 'Run codex login, or set CODEX_API_KEY.',
  },

  files: (env) => ({
    folder: env['CODEX_HOME'] ?? '.codex',
    login: ['auth.json'],
    settings: ['config.toml', 'hooks.json', 'AGENTS.md', 'AGENTS.override.md', 'prompts/', 'rules/', 'skills/'],
    reads: ['.agents/skills'],
  }),

  args: ({ resumeId }) => [
    'exec',
    '--json',
    '--dangerously-bypass-approvals-and-sandbox',
    ...(resumeId ? ['resume', resumeId] : []),
    '-',
  ],

  steps: codexSteps,
  skills: codexSkills,

  reader(resumeId) {
    let sessionId: string | undefined;
    let latest = '';
    let message: string | undefined;
    let failure: Failure | undefined;
    let usage: Usage | undefined;
    const state = (): RunState => (failure || message !== undefined ? 'finished' : 'working');
    return {
      event(raw) {
        const { success, output: event } = v.safeParse(streamEvent, raw);
        if (!success) return state();
        switch (event.type) {
          case 'thread.started':
            sessionId = event.thread_id;
            if (resumeId && sessionId !== resumeId) return 'lost_session';
            break;
          case 'error':
            if (event.message.startsWith('Reconnecting')) return 'retrying';
            break;
          case 'item.completed':
            latest = event.item.text;
            break;
          case 'turn.failed':
            failure = recognise(SIGNATURES, event.error.message) ?? { class: 'other', message: event.error.message };
            break;
          case 'turn.completed': {
            message = latest;
            if (!event.usage?.input_tokens) break;
            const { input_tokens: input, cached_input_tokens: cached, output_tokens: output } = event.usage;
            usage = { tokens: { ...NO_TOKENS, input, cached, output }, cumulative: true, models: [] };
          }
        }
        return state();
      },
      finish({ stderr }) {
        if (state() === 'working') return { sessionId, failure: recognise(SIGNATURES, stderr) };
        return failure ? { sessionId, usage, failure } : { sessionId, usage, message };
      },
    };
  },
};
