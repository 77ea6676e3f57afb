import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  PROTOCOL,
  timingOf,
  type Batch,
  type Event,
  type Identity,
  type Order,
  type Profile,
  type Reply,
} from '../protocol.ts';
import { causeOf } from '../server.ts';
import { Link } from './link.ts';
import type { FleetOptions } from './options.ts';
import { now, Term, type Moment } from './term.ts';

const RETRY_MS = 500;
/** A report is also turned away for the moment in which the workflow continues as new. */
const UNREMARKED_MS = 2000;

/** What a membership needs of its host. */
export interface Member {
  obey(order: Order): void;
  leftovers(): Profile['leftovers'];
  /** A term has taken the place of another, and knows nothing of this host yet. */
  rejoin(): void;
  /** The lease, the outbox or the orders have changed. */
  changed(): void;
  /** The fleet will not have this host. */
  expelled(error: Error): void;
}

/** Keeps this host in the fleet: one report at a time, at once when there is news and otherwise as a heartbeat. */
export class Membership {
  term: Term;
  readonly #identity: Identity;
  readonly #link: Link;
  readonly #closed = new AbortController();
  readonly #news = new EventEmitter();
  #isBehind = false;
  #namesakeSeenAt?: number;
  #failingSince?: number;
  #isCutOff = false;
  #isLeaving = false;

  constructor(
    private readonly options: FleetOptions,
    private readonly member: Member,
  ) {
    this.#identity = { name: options.host, process: `${options.server.fleet}-host-${randomUUID()}` };
    this.#link = new Link(options, this.#identity);
    this.term = this.#newTerm(0, []);
  }

  async open(): Promise<void> {
    await this.#link.open({ deliver: async (orders) => this.#receive(orders) });
    void this.#keepReporting();
  }

  send(event: Event): void {
    this.#isLeaving ||= event.kind === 'leave';
    this.term.add(event);
    this.#news.emit('news');
  }

  async close(): Promise<void> {
    this.term.end();
    this.#closed.abort();
    await this.#link.close();
  }

  async #keepReporting(): Promise<void> {
    const { signal } = this.#closed;
    const { heartbeatMs } = timingOf(this.options.leaseMs);
    while (!signal.aborted && !this.term.isOver) {
      const sentAt = now();
      this.#isBehind = false;
      const reply = await this.#link
        .sync({ ...this.#identity, ...this.term.report() })
        .catch((error: unknown) => this.#complain(error, sentAt));
      if (signal.aborted) return;
      if (reply) this.#take(reply, sentAt);
      this.member.changed();

      if (!reply || reply.kind === 'taken') {
        await sleep(reply ? heartbeatMs / 2 : RETRY_MS, undefined, { signal }).catch(() => {});
      } else if (this.term.hasBegun && this.term.outbox.length === 0 && !this.#isBehind) {
        const timer = setTimeout(() => this.#news.emit('news'), sentAt.steady + heartbeatMs - performance.now());
        await once(this.#news, 'news', { signal }).catch(() => {});
        clearTimeout(timer);
      }
    }
  }

  #take(reply: Reply, sentAt: Moment): void {
    const { host, log } = this.options;
    if (this.#isCutOff) log.info('The fleet answers again.');
    this.#isCutOff = false;
    this.#failingSince = undefined;
    switch (reply.kind) {
      case 'renewed': {
        const wait =
          reply.opensInMs > 0 ? ` It is new, and starts work in ${Math.ceil(reply.opensInMs / 1000)} s.` : '';
        if (!this.term.hasBegun) log.info(`Joined the fleet as ${host}.${wait}`);
        this.#namesakeSeenAt = undefined;
        this.term.renew(sentAt);
        return this.#receive(reply.orders);
      }
      case 'unknown':
        return this.#isLeaving ? this.term.end() : this.#rejoin();
      case 'taken':
        if (this.#namesakeSeenAt === undefined) log.info(`Waiting for the lease of an earlier ${host} to run out.`);
        if ((this.#namesakeSeenAt ??= reply.seenAt) === reply.seenAt) return;
        return this.#expel(`Another live host of the fleet is named ${host}. Give each its own ORCHESTRATOR_HOST.`);
      case 'refused':
        return this.#expel(
          `This host cannot join the fleet: ${reply.why}. Make them agree, or stop every host before you change them.`,
        );
    }
  }

  #receive(orders: Batch<Order>): void {
    const fresh = this.term.take(orders);
    for (const order of fresh ?? []) this.member.obey(order);
    this.member.changed();
    if (fresh) return;
    this.#isBehind = true;
    this.#news.emit('news');
  }

  #rejoin(): void {
    const old = this.term;
    this.options.log.warn('The fleet no longer knows this host, which has lost its claims and joins again.');
    old.end();
    this.term = this.#newTerm(old.number + 1, this.member.leftovers());
    this.member.rejoin();
    for (const event of old.outbox) if ('key' in event) this.send({ kind: 'hint', key: event.key });
  }

  #expel(message: string): void {
    this.term.end();
    this.member.expelled(new Error(message));
  }

  #complain(error: unknown, sentAt: Moment): undefined {
    const isBrief = performance.now() - (this.#failingSince ??= sentAt.steady) < UNREMARKED_MS;
    if (isBrief || this.#isCutOff || this.#closed.signal.aborted) return;
    this.#isCutOff = true;
    this.options.log.warn(`The fleet does not answer. Running agents carry on. Temporal says: ${causeOf(error)}`);
  }

  #newTerm(number: number, leftovers: Profile['leftovers']): Term {
    const { leaseMs, handoverMs, limits } = this.options;
    return new Term(number, { protocol: PROTOCOL, leaseMs, handoverMs, slots: limits.global, leftovers });
  }
}
