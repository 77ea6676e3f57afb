import { RemoteError, type PushResult } from '@org/git';
import {
  apiProtocol,
  defaultConditions,
  Downloads,
  emptySite,
  ensureUser,
  Repositories,
  withFreshBranches,
  type Answer,
  type Protocol,
} from '@org/local-forge/parts';
import type { Origin } from './git/origin.ts';
import { BOT, SLUG, URL_OF_FORGE } from './names.ts';
import type { World } from './world.ts';

/** Together with the lag of reads, it stays under `GITHUB_SETTLE_SECONDS`. */
const LATE_MS = 1500;
/** The client's own timeout. */
const HANG_MS = 30_000;

export interface Request {
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

export type Fate = 'unanswered' | 'hang' | 'lost' | '502' | 'late' | 'kill before' | 'kill after';

/** The way from the daemon to the local forge, whose routes and model run in this process. */
export class Network {
  readonly conditions = defaultConditions();
  readonly repositories: Repositories;
  /** Of the next writes, in turn. */
  fates: Fate[] = [];
  offlineUntil = 0;
  limitedUntil = 0;
  refusesPush = false;
  readsUntilFailure = 0;
  readonly #api: Protocol;

  constructor(private readonly world: World) {
    const site = emptySite();
    const conditions = () => this.conditions;
    ensureUser(site, BOT);
    this.repositories = new Repositories('/forge', site, conditions);
    this.#api = apiProtocol({
      url: URL_OF_FORGE,
      apiUrl: `${URL_OF_FORGE}/api/v3`,
      site,
      repositories: this.repositories,
      downloads: new Downloads(URL_OF_FORGE),
      conditions,
    });
  }

  async fetch(address: string, { method, headers, body = '' }: Request) {
    const url = new URL(address);
    const received = { method, url, headers: new Map(Object.entries(headers)) as never, body: Buffer.from(body) };
    const apply = () => this.#api.answer(received, { login: BOT, token: BOT });
    const answer = await this.#travel(async (): Promise<Answer> => {
      const seconds = Math.ceil((this.limitedUntil - Date.now()) / 1000);
      if (seconds > 0) return this.#api.failure(429, 'Secondary rate limit', { 'retry-after': String(seconds) });
      if (method === 'GET' && --this.readsUntilFailure === 0) return this.#api.failure(502, 'Bad Gateway');
      if (method === 'GET' || url.pathname.endsWith(`${SLUG}/labels`)) return apply();
      const what = `${method} ${url.pathname.split(SLUG)[1]}`;
      return (await this.#write(what, body, apply)) ?? this.#api.failure(502, 'Bad Gateway');
    });
    const text = answer.body.toString();
    return {
      url: address,
      status: answer.status,
      headers: new Map(Object.entries({ ...answer.headers, date: new Date().toUTCString() })),
      body: text,
      text: () => Promise.resolve(text),
      arrayBuffer: () => Promise.resolve(new ArrayBuffer(0)),
    };
  }

  readOrigin<T>(read: (origin: Origin) => T): Promise<T> {
    return this.#travel(() => read(this.world.origin)).catch(asRemoteError);
  }

  /** As the real `Remote` does, it asks where the ref is if the push gets no answer. */
  async push(ref: string, sha: string | undefined, lease: string | undefined): Promise<PushResult> {
    const send = () => this.#write(`PUSH ${ref}`, `${lease} to ${sha}`, () => this.#receive(ref, sha, lease));
    const result = await this.#travel(send).catch(() => undefined);
    if (result) return result;
    const now = await this.readOrigin(({ refs }) => refs.get(ref));
    if (now !== sha && now === lease) throw new RemoteError('The push had no answer.');
    return { kind: now === sha ? 'pushed' : 'moved' };
  }

  async #receive(ref: string, sha: string | undefined, lease: string | undefined): Promise<PushResult> {
    const { refs } = this.world.origin;
    const before = refs.get(ref);
    if (before === sha) return { kind: 'pushed' };
    if (before !== lease) return { kind: 'moved' };
    if (this.refusesPush) {
      this.refusesPush = false;
      return { kind: 'refused', cause: 'protected branch' };
    }
    if (sha) refs.set(ref, sha);
    else refs.delete(ref);
    await withFreshBranches(this.repositories.get(SLUG).store, BOT, () => {});
    this.world.emit('push', { ref, before, after: sha });
    return { kind: 'pushed' };
  }

  #travel<T>(arrive: () => T | Promise<T>): Promise<T> {
    const { clock } = this.world;
    return clock.forDaemon(async () => {
      if (Date.now() < this.offlineUntil) throw new Error('no route');
      const answer = await arrive();
      await clock.sleep(clock.latency());
      return answer;
    });
  }

  /** Gives nothing for a 502, and throws for no answer at all. */
  async #write<T>(what: string, detail: string, apply: () => Promise<T>): Promise<T | undefined> {
    const { world } = this;
    const fate = this.fates.shift();
    const land = async (): Promise<T> => {
      const answer = await apply();
      world.emit('write', { what, detail, fate });
      return answer;
    };
    if (fate === 'late') world.clock.after(LATE_MS, () => void land());
    const answer = fate === 'late' || fate === 'lost' || fate === 'kill before' ? undefined : await land();
    if (fate?.startsWith('kill')) world.daemon.kill();
    if (fate === 'hang') await world.clock.sleep(HANG_MS);
    if (fate && fate !== '502') throw new Error('socket hang up');
    return fate ? undefined : answer;
  }
}

function asRemoteError(error: Error): never {
  throw new RemoteError(error.message);
}
