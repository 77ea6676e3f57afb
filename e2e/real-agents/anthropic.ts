import { NO_TOKENS } from '@org/agents';
import type { Dialect, Entry } from './dialect.ts';

interface Block {
  readonly type: string;
  readonly text?: string;
  readonly content?: Content;
}

type Content = string | readonly Block[];

interface Message {
  readonly role: string;
  readonly content: Content;
}

function blocksOf(content: Content = []): readonly Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

function entriesOf({ role, content }: Message): Entry[] {
  return blocksOf(content).flatMap(({ type, text = '', content: result }): Entry[] => {
    if (type === 'tool_result') return blocksOf(result).map((block) => ({ kind: 'output', text: block.text ?? '' }));
    // The CLI adds notes of its own to the conversation.
    if (type !== 'text' || role === 'system' || text.startsWith('<system-reminder>')) return [];
    return [{ kind: role === 'user' ? 'prompt' : 'answer', text }];
  });
}

interface Client {
  readonly backend: string;
  readonly sessionHeader: string;
  readonly shellTool: string;
}

/** The Messages API, as one CLI speaks it. */
export function anthropic({ backend, sessionHeader, shellTool }: Client): Dialect {
  return {
    backend,
    accepts: ({ url, headers }) => url?.split('?')[0] === '/v1/messages' && sessionHeader in headers,

    read(headers, body) {
      const { model, messages } = JSON.parse(body) as { model: string; messages: Message[] };
      return { sessionId: String(headers[sessionHeader]), model, entries: messages.flatMap(entriesOf) };
    },

    tokens: (id) => ({ ...NO_TOKENS, input: 1000 + id, output: 200 + id, cacheRead: 4000 + id, cacheWrite: 300 + id }),

    events({ id, model, move, tokens }) {
      const usage = {
        input_tokens: tokens.input,
        cache_read_input_tokens: tokens.cacheRead,
        cache_creation_input_tokens: tokens.cacheWrite,
        output_tokens: 1,
      };
      const [block, delta, stop] =
        'command' in move
          ? [
              { type: 'tool_use', id: `toolu_${id}`, name: shellTool, input: {} },
              {
                type: 'input_json_delta',
                partial_json: JSON.stringify({ command: move.command, description: 'scripted' }),
              },
              'tool_use',
            ]
          : [{ type: 'text', text: '' }, { type: 'text_delta', text: move.answer }, 'end_turn'];
      return [
        {
          type: 'message_start',
          message: { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], usage },
        },
        { type: 'content_block_start', index: 0, content_block: block },
        { type: 'content_block_delta', index: 0, delta },
        { type: 'content_block_stop', index: 0 },
        { type: 'message_delta', delta: { stop_reason: stop }, usage: { output_tokens: tokens.output } },
        { type: 'message_stop' },
      ];
    },
  };
}
