import { randomUUID } from 'node:crypto';
import { NO_TOKENS } from '@org/agents';
import type { Dialect, Entry } from './dialect.ts';

const THINKING_TOKENS = 50;

interface Part {
  readonly text?: string;
  readonly functionCall?: { readonly args: { readonly description: string } };
  readonly functionResponse?: { readonly response: { readonly output?: string; readonly error?: string } };
}

interface Content {
  readonly role: string;
  readonly parts: readonly Part[];
}

function entriesOf({ role, parts }: Content): Entry[] {
  return parts.flatMap(({ text, functionResponse: result }): Entry[] => {
    if (result) return [{ kind: 'output', text: result.response.output ?? result.response.error ?? '' }];
    // The CLI opens the conversation with a note of its own.
    if (text === undefined || text.startsWith('<session_context>')) return [];
    return [{ kind: role === 'user' ? 'prompt' : 'answer', text }];
  });
}

/** The Gemini API, for `gemini`. Its requests name no session, so the tool calls carry an id of our own. */
export const google: Dialect = {
  backend: 'gemini',
  accepts: ({ url }) => url?.includes(':streamGenerateContent') ?? false,

  read(_headers, body) {
    const { contents } = JSON.parse(body) as { contents: Content[] };
    const call = contents.flatMap(({ parts }) => parts).find(({ functionCall }) => functionCall)?.functionCall;
    return { sessionId: call?.args.description ?? randomUUID(), model: '', entries: contents.flatMap(entriesOf) };
  },

  tokens: (id) => ({ ...NO_TOKENS, input: 5000 + id, cached: 4000 + id, output: 200 + id }),

  events({ sessionId, move, tokens }) {
    const part =
      'command' in move
        ? { functionCall: { name: 'run_shell_command', args: { command: move.command, description: sessionId } } }
        : { text: move.answer };
    const usageMetadata = {
      promptTokenCount: tokens.input,
      cachedContentTokenCount: tokens.cached,
      candidatesTokenCount: tokens.output - THINKING_TOKENS,
      thoughtsTokenCount: THINKING_TOKENS,
      totalTokenCount: tokens.input + tokens.output,
    };
    return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }], usageMetadata }];
  },
};
