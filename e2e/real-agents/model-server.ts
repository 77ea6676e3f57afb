import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { combineTokens, NO_TOKENS, type Tokens } from '@org/agents';
import type { Script } from '@org/testing';
import { anthropic } from './anthropic.ts';
import type { Conversation, Dialect, StreamEvent } from './dialect.ts';
import { google } from './google.ts';
import { openai } from './openai.ts';
import { Play, type Opening } from './play.ts';

const DIALECTS = [
  anthropic({ backend: 'claude', sessionHeader: 'x-claude-code-session-id', shellTool: 'Bash' }),
  anthropic({ backend: 'opencode', sessionHeader: 'x-opencode-session-id', shellTool: 'bash' }),
  openai,
  google,
];

/** One run of a CLI, as the model saw it. */
export interface ModelRun extends Opening {
  readonly sessionId: string;
  /** The prompts and answers that the CLI sent ahead of this run's prompt. */
  readonly history: readonly string[];
  env: Play['env'];
  answer?: string;
  /** The sum of what this run's replies were charged. */
  tokens: Tokens;
}

/** Stands in for the providers on loopback, with a script in the place of the model. */
export class ModelServer {
  readonly runs: ModelRun[] = [];
  /** The body of every request. */
  readonly received: string[] = [];

  readonly #server = createServer((request, response) => void this.#serve(request, response));
  readonly #sessions = new Map<string, { readonly run: ModelRun; readonly play: Play }>();
  #replies = 0;

  /** `agents` is read at each run, so a test can swap the script. What goes wrong is added to its errors. */
  constructor(private readonly agents: { readonly script?: Script; readonly errors: unknown[] }) {}

  /** Gives the server's URL. */
  async start(): Promise<string> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const body = await text(request);
      this.received.push(body);
      const dialect = DIALECTS.find((candidate) => candidate.accepts(request));
      if (!dialect) return void response.writeHead(404).end();
      const events = await this.#reply(dialect, dialect.read(request.headers, body));
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.end(events.map(frameOf).join(''));
    } catch (error) {
      this.agents.errors.push(error);
      response.writeHead(500).end();
    }
  }

  async #reply(dialect: Dialect, conversation: Conversation): Promise<StreamEvent[]> {
    const { sessionId, model, entries } = conversation;
    const last = entries.at(-1);
    if (last?.kind === 'prompt') this.#open(dialect, conversation, last.text);
    const session = this.#sessions.get(sessionId);
    if (!last || !session) throw new Error(`${dialect.backend} sent no prompt for the session ${sessionId}.`);

    const { run, play } = session;
    const move = await (last.kind === 'prompt' ? play.first() : play.next(last.text));
    const id = ++this.#replies;
    const tokens = dialect.tokens(id);
    run.tokens = combineTokens(run.tokens, tokens, (a, b) => a + b);
    run.env = play.env;
    if ('answer' in move) run.answer = move.answer;
    return dialect.events({ id, sessionId, model, move, tokens });
  }

  #open({ backend }: Dialect, { sessionId, entries }: Conversation, prompt: string): void {
    const opening = { backend, prompt, resumed: this.#sessions.has(sessionId) ? sessionId : undefined };
    const history = entries.slice(0, -1).flatMap((entry) => (entry.kind === 'output' ? [] : [entry.text]));
    const run = { ...opening, sessionId, history, env: {}, tokens: NO_TOKENS };
    this.runs.push(run);
    this.#sessions.set(sessionId, { run, play: new Play(opening, this.agents.script) });
  }
}

function frameOf(event: StreamEvent): string {
  return `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
}
