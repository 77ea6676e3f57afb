import * as v from 'valibot';
import type { FailureClass, RunState, TranscriptReader } from './backend.ts';
import { apiUsage, ClaudeMeter, turnUsage } from './claude-usage.ts';
import { word } from './fields.ts';
import { noticeIn } from './notices.ts';

const resultEvent = v.object({
  type: v.literal('result'),
  session_id: word,
  is_error: v.fallback(v.boolean(), false),
  result: word,
  errors: v.fallback(v.array(v.string()), []),
  api_error: word,
  terminal_reason: word,
  startup_failure_reason: word,
  ...turnUsage.entries,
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

export function claudeReader(): TranscriptReader {
  const meter = new ClaudeMeter();
  let last: Result | undefined;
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
          if (event.message.usage) meter.reply(event.message.id, event.message.usage);
          break;
        case 'result':
          inTurn = false;
          last = event;
          meter.endTurn(event);
      }
      return state();
    },
    finish({ stoppedBy }) {
      const usage = meter.usage();
      if (!last) return { sessionId, usage };
      const message = last.result ?? last.errors.join('\n');
      const notice = noticeIn(message);
      if (!last.is_error && !notice) {
        // A result is not the last word if the agent went on after it, or still might have. At a timeout, a command
        // that is still running is taken for one that never ends.
        const wasCutShort = stoppedBy === 'shutdown' ? state() === 'working' : stoppedBy === 'timeout' && inTurn;
        return wasCutShort ? { sessionId, usage } : { sessionId, usage, message };
      }
      const kind = notice === 'usage_limit' ? notice : (classify(last, errorKind) ?? notice ?? 'other');
      const failure = { class: kind, message, resetsAt: kind === 'usage_limit' ? resetsAt : undefined };
      return { sessionId, usage, failure };
    },
  };
}

function classify(result: Result, errorKind = ''): FailureClass | undefined {
  if (result.api_error === 'usage_limit_reached') return 'usage_limit';
  if (result.startup_failure_reason === 'resume_target_not_found') return 'lost_session';
  if (result.terminal_reason === 'prompt_too_long') return 'overflow';
  return ERROR_CLASSES[errorKind];
}
