import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { callerOf } from './authentication.ts';
import type { Conditions } from './conditions.ts';
import {
  textAnswer,
  type Answer,
  type Caller,
  type Fate,
  type Intercept,
  type LoggedRequest,
  type Protocol,
  type Received,
} from './exchange.ts';
import { Refusal } from './model/refusal.ts';
import type { Site } from './model/site.ts';

export interface Controls {
  conditions: Conditions;
  /** Appended to as each request finishes. */
  requests: LoggedRequest[];
  /** Awaited before each authenticated request is handled. */
  intercept?: Intercept;
}

type Outcome = { readonly send: 'nothing' } | { readonly send: 'all' | 'half'; readonly answer: Answer };

/** What happens to every request, API or git: latency, authentication, its fate and the log. */
export class Gateway {
  readonly #applying = new Set<Promise<Answer>>();

  constructor(
    private readonly controls: Controls,
    private readonly site: Site,
    private readonly closing: AbortSignal,
    /** Of a stored forge, which keeps no log of requests, since it runs for weeks. */
    private readonly save?: () => void,
  ) {}

  knows(protocol: Protocol, headers: Headers): Caller | undefined {
    return callerOf(this.site, protocol.tokenOf(headers.get('authorization') ?? '') ?? '');
  }

  async serve(protocol: Protocol, request: Received, response: ServerResponse): Promise<void> {
    const caller = this.knows(protocol, request.headers);
    const { method, url } = request;
    const incoming = { ...protocol.describe(request), method, query: url.search, login: caller?.login };

    const { latencyMs } = this.controls.conditions;
    if (latencyMs > 0) await sleep(latencyMs, undefined, { ref: false });
    let outcome: Outcome = { send: 'all', answer: protocol.failure(401, 'Bad credentials') };
    try {
      if (caller) outcome = await this.#meet(await this.controls.intercept?.(incoming), protocol, request, caller);
      // Before any answer, a read's too: no client may see what a kill would undo.
      if (caller) this.save?.();
    } catch (error) {
      outcome = { send: 'all', answer: protocol.failure(500, String(error)) };
    }
    const status = outcome.send === 'all' ? outcome.answer.status : 'dropped';
    if (!this.save) this.controls.requests.push({ ...incoming, status });
    deliver(outcome, response);
  }

  /** Waits for the requests being applied, but not for those that an intercept holds. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.#applying);
  }

  async #meet(fate: Fate | undefined, protocol: Protocol, request: Received, caller: Caller): Promise<Outcome> {
    if (this.closing.aborted) return { send: 'nothing' };
    if (!fate) return { send: 'all', answer: await this.#apply(protocol, request, caller) };
    if ('status' in fate) {
      return { send: 'all', answer: protocol.failure(fate.status, fate.message ?? 'Injected failure', fate.headers) };
    }
    if ('json' in fate) {
      return {
        send: 'all',
        answer: textAnswer(200, JSON.stringify(fate.json), { 'content-type': 'application/json' }),
      };
    }
    if ('cut' in fate) {
      // A 304 would have no body to cut.
      const headers = new Headers(request.headers);
      headers.delete('if-none-match');
      return { send: 'half', answer: await this.#apply(protocol, { ...request, headers }, caller) };
    }
    if (fate.drop === 'after') {
      await this.#apply(protocol, request, caller);
      await fate.meanwhile?.();
    }
    return { send: 'nothing' };
  }

  #apply(protocol: Protocol, request: Received, caller: Caller): Promise<Answer> {
    const answer = protocol.answer(request, caller).catch((error: unknown) => {
      if (error instanceof Refusal) return protocol.failure(error.status, error.message);
      throw error;
    });
    this.#applying.add(answer);
    return answer.finally(() => this.#applying.delete(answer));
  }
}

function deliver(outcome: Outcome, response: ServerResponse): void {
  if (outcome.send === 'nothing') return void response.destroy();
  const { status, headers, body } = outcome.answer;
  // Node's own `Date` header is cached and ignores a faked clock, so it can disagree with the timestamps.
  response.writeHead(status, {
    date: new Date().toUTCString(),
    ...headers,
    ...(body.length > 0 && { 'content-length': body.length }),
  });
  if (outcome.send === 'all') response.end(body);
  else if (body.length === 0) response.destroy();
  else response.write(body.subarray(0, Math.floor(body.length / 2)), () => response.destroy());
}
