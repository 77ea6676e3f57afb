import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { Tokens } from '@org/agents';

/** One item of a conversation: what the user asked, what the model answered, or what a command printed. */
export interface Entry {
  readonly kind: 'prompt' | 'answer' | 'output';
  readonly text: string;
}

export interface Conversation {
  readonly sessionId: string;
  readonly model: string;
  readonly entries: readonly Entry[];
}

/** What the model does next. */
export type Move = { readonly command: string } | { readonly answer: string };

export interface Reply {
  readonly id: number;
  readonly sessionId: string;
  readonly model: string;
  readonly move: Move;
  readonly tokens: Tokens;
}

export interface StreamEvent {
  readonly type?: string;
  readonly [field: string]: unknown;
}

/** One provider's API, as far as its CLI needs it. */
export interface Dialect {
  readonly backend: string;
  accepts(request: IncomingMessage): boolean;
  read(headers: IncomingHttpHeaders, body: string): Conversation;
  /** What to charge for a reply. It differs from each to the next, so that no two runs add up alike. */
  tokens(id: number): Tokens;
  events(reply: Reply): StreamEvent[];
}
