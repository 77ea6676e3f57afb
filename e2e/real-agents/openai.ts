import { NO_TOKENS } from '@org/agents';
import type { Dialect, Entry } from './dialect.ts';

/** The longest that the CLI waits for a command before it hands back what has been printed so far. */
const COMMAND_WAIT_MS = 30_000;

type Content = string | readonly { readonly text?: string }[];

interface Item {
  readonly type: string;
  readonly role?: string;
  readonly content?: Content;
  readonly output?: Content;
}

function textOf(content: Content = ''): string {
  return typeof content === 'string' ? content : content.map(({ text = '' }) => text).join('');
}

function entriesOf({ type, role, content, output }: Item): Entry[] {
  if (type === 'function_call_output') return [{ kind: 'output', text: textOf(output) }];
  if (role === 'assistant') return [{ kind: 'answer', text: textOf(content) }];
  return role === 'user' ? [{ kind: 'prompt', text: textOf(content) }] : [];
}

/** The Responses API, for `codex`. */
export const openai: Dialect = {
  backend: 'codex',
  accepts: ({ url }) => url === '/v1/responses',

  read(headers, body) {
    const { model, input } = JSON.parse(body) as { model: string; input: Item[] };
    return { sessionId: String(headers['thread-id']), model, entries: input.flatMap(entriesOf) };
  },

  tokens: (id) => ({ ...NO_TOKENS, input: 5000 + id, cached: 4000 + id, output: 200 + id }),

  events({ id, move, tokens }) {
    const item =
      'command' in move
        ? {
            type: 'function_call',
            call_id: `call_${id}`,
            name: 'exec_command',
            arguments: JSON.stringify({ cmd: move.command, login: false, yield_time_ms: COMMAND_WAIT_MS }),
          }
        : {
            type: 'message',
            id: `msg_${id}`,
            role: 'assistant',
            content: [{ type: 'output_text', text: move.answer }],
          };
    const usage = {
      input_tokens: tokens.input,
      input_tokens_details: { cached_tokens: tokens.cached },
      output_tokens: tokens.output,
      total_tokens: tokens.input + tokens.output,
    };
    return [
      { type: 'response.created', response: { id: `resp_${id}` } },
      { type: 'response.output_item.done', output_index: 0, item },
      { type: 'response.completed', response: { id: `resp_${id}`, usage } },
    ];
  },
};
