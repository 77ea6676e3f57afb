import { nameOf, pauseAfter, type IssueKey, type Outcome } from '@org/scheduler/rules';
import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { forgetResting } from '../src/coordinator/issues.ts';
import { newState, type State } from '../src/coordinator/state.ts';
import { sync } from '../src/coordinator/sync.ts';
import { now, Term } from '../src/host/term.ts';
import { PROTOCOL, type Grant, type Profile } from '../src/protocol.ts';

const LEASE_MS = 60_000;
const HEARTBEAT_MS = LEASE_MS / 4;
const keyOf = (issue: number): IssueKey => ({ repo: 'a', issue });

let state: State | undefined;
beforeEach(() => {
  vi.useFakeTimers();
  state = undefined;
});
afterEach(() => vi.useRealTimers());

/** A host whose messages move only when it is told to move them. */
class Host {
  term!: Term;
  pollsIn?: Term;
  readonly slots: boolean[] = [];
  readonly passes = new Map<string, { key: IssueKey; term: Term; grant: Grant; isAborted?: boolean }>();
  /** Requests on their way out, and answers on their way back. */
  readonly underWay: (() => void)[] = [];
  #awaited?: object;

  constructor(
    readonly name: string,
    readonly process = name,
  ) {
    this.#join(0);
  }

  /** Gives up on the last report, which may still arrive. */
  report() {
    const [sentAt, report] = [now(), { name: this.name, process: this.process, ...this.term.report() }];
    this.#awaited = report;
    this.underWay.push(() => {
      // Through JSON, as when the workflow continues as new.
      state = JSON.parse(JSON.stringify(state ?? newState(Date.now(), LEASE_MS))) as State;
      const reply = sync(state, report, Date.now());
      this.underWay.push(() => {
        if (this.#awaited !== report) return;
        if (reply.kind === 'unknown') this.#join(this.term.number + 1);
        if (reply.kind !== 'renewed') return;
        this.term.renew(sentAt);
        for (const order of this.term.take(reply.orders) ?? []) {
          if (order.kind === 'pass')
            this.passes.set(nameOf(order.key), { key: order.key, term: this.term, grant: order });
          if (order.kind === 'slot') this.slots.push(order.isGranted);
          if (order.kind === 'poll') this.pollsIn = this.term;
          if (order.kind === 'abort')
            for (const pass of this.passes.values()) pass.isAborted ||= pass.key.issue === order.key.issue;
        }
      });
    });
  }

  beat() {
    this.report();
    while (this.underWay.length > 0) this.underWay.shift()?.();
  }

  finish(pass: (grant: Grant) => Outcome = () => ({ kind: 'rest' })) {
    for (const { key, grant } of this.passes.values()) {
      const outcome = pass(grant);
      this.term.add({
        kind: 'finish',
        key,
        outcome: outcome.kind,
        pause: pauseAfter(outcome, grant.retries),
        home: outcome.kind === 'elsewhere' ? outcome.host : undefined,
        isUnread: outcome.kind === 'retry' ? outcome.isUnread : undefined,
      });
    }
    this.passes.clear();
  }

  get claims() {
    const issues = [...this.passes].flatMap(([name, { term }]) => (term.leaseLeftMs > 0 ? [name] : []));
    return this.pollsIn?.leaseLeftMs ? [...issues, 'the poll'] : issues;
  }

  #join(number: number) {
    this.term?.end();
    const leftovers = [...this.passes.values()].map(({ key }) => ({ key, hasSlot: true }));
    const profile: Profile = { protocol: PROTOCOL, leaseMs: LEASE_MS, slots: 1, handoverMs: 5000, leftovers };
    this.term = new Term(number, profile);
    this.term.add({ kind: 'serve', repo: 'a', limit: 2 });
  }
}

function live(hosts: readonly Host[], ms: number, afterEachBeat = () => {}) {
  for (let left = ms; left > 0; left -= HEARTBEAT_MS) {
    vi.advanceTimersByTime(HEARTBEAT_MS);
    for (const host of hosts) {
      host.beat();
      afterEachBeat();
    }
  }
}

test('D23 whatever is late, lost, frozen or wiped, no two hosts hold one claim, and the fleet recovers', () => {
  const action = fc.constantFrom('beat', 'beat', 'report', 'move', 'lose', 'hint', 'finish', 'wait', 'alone', 'wipe');
  const script = fc.array(fc.tuple(action, fc.nat(2), fc.nat(7)), { minLength: 20, maxLength: 80 });
  const property = fc.property(script, (steps) => {
    state = undefined;
    // Two of them have one name, as when a host is started again while the first still runs.
    const hosts = [new Host('ash'), new Host('birch'), new Host('birch', 'another')];
    const check = () => {
      const claims = hosts.flatMap((host) => host.claims);
      if (new Set(claims).size < claims.length) throw new Error(`Held twice: ${claims.join()}`);
    };
    live(hosts, 2 * LEASE_MS);
    for (const [what, who, number] of steps) {
      const host = hosts[who]!;
      if (what === 'beat' || what === 'report' || what === 'finish') host[what]();
      if (what === 'move') host.underWay.splice(number % 2, 1)[0]?.();
      if (what === 'lose') host.underWay.pop();
      if (what === 'hint') for (const one of hosts) one.term.add({ kind: 'hint', key: keyOf(number % 2) });
      if (what === 'wait') vi.advanceTimersByTime(number * 10_000);
      if (what === 'alone') live([host], number * 20_000, check);
      if (what === 'wipe') state = undefined;
      check();
    }
    const survivor = hosts[0]!;
    live([survivor], 3 * LEASE_MS, () => survivor.finish());
    for (const issue of [0, 1]) survivor.term.add({ kind: 'hint', key: keyOf(issue) });
    live([survivor], 2 * HEARTBEAT_MS);
    expect(survivor.claims.toSorted()).toEqual(['a#0', 'a#1', 'the poll']);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

/** Two hosts, of which the first has a slot for a pass of issue 1. */
function atWork() {
  const [ash, birch] = [new Host('ash'), new Host('birch')];
  live([ash, birch], 2 * LEASE_MS);
  ash.term.add({ kind: 'hint', key: keyOf(1) });
  ash.beat();
  ash.term.add({ kind: 'ask', key: keyOf(1), need: { isStart: true } });
  ash.beat();
  expect(ash.claims).toContain('a#1');
  return { ash, birch };
}

test('D23 after an outage of any length, a host that is slower to return still has its claim', () => {
  const { ash, birch } = atWork();
  vi.advanceTimersByTime(10 * LEASE_MS);
  expect(ash.claims).toEqual([]);
  live([birch], 3 * HEARTBEAT_MS);
  ash.beat();
  expect([ash.claims, birch.claims]).toEqual([['a#1', 'the poll'], []]);
});

test('D23 a host that returns too late is told to stop the run that another has taken over', () => {
  const { ash, birch } = atWork();
  live([birch], 1.5 * LEASE_MS);
  live([ash, birch], 2 * HEARTBEAT_MS);
  expect([ash.claims, birch.claims]).toEqual([[], ['a#1', 'the poll']]);
  expect(ash.passes.get('a#1')?.isAborted).toBe(true);
});

test('a host that crashes and starts again gets its issues back, once its old lease has run out', () => {
  const { birch } = atWork();
  const again = new Host('ash', 'again');
  live([birch, again], LEASE_MS);
  expect(again.claims).toEqual([]);
  live([birch, again], LEASE_MS);
  expect([again.passes.size, birch.passes.size]).toEqual([1, 0]);
});

test('an issue changes hosts only when the writes of its last pass have had time to show', () => {
  const { ash, birch } = atWork();
  ash.finish();
  for (const event of [{ kind: 'hint', key: keyOf(1) }, { kind: 'leave' }] as const) ash.term.add(event);
  ash.beat();
  birch.beat();
  expect(birch.passes.size).toBe(0);
  vi.advanceTimersByTime(5000);
  birch.beat();
  expect(birch.passes.size).toBe(1);
});

test('D23 a draining host gets a slot only for a commit that no other host has', () => {
  const { ash, birch } = atWork();
  const key = keyOf(1);
  ash.term.add({ kind: 'drain' });
  for (const hasUnpushed of [true, false]) {
    ash.term.add({ kind: 'release', key });
    ash.term.add({ kind: 'ask', key, need: { isStart: true, hasUnpushed } });
  }
  ash.finish(() => ({ kind: 'queued' }));
  live([ash, birch], 2 * HEARTBEAT_MS);
  expect([ash.slots, ash.passes.size, birch.passes.size]).toEqual([[true, true, false], 0, 1]);
});

/** Plays issue 1, whose work is on ash, while some hosts cannot read it. Gives the host that gets to carry it on. */
function carrierOf(canRead: (host: string, minutes: number) => boolean) {
  const { ash, birch } = atWork();
  const began = Date.now();
  let carrier: string | undefined;
  while (!carrier && Date.now() - began < 3_600_000) {
    for (const host of [birch, ash]) {
      host.finish(({ up }) => {
        if (!canRead(host.name, (Date.now() - began) / 60_000))
          return { kind: 'retry', progressed: false, isUnread: true };
        if (host !== ash && up.includes('ash')) return { kind: 'elsewhere', host: 'ash' };
        carrier = host.name;
        return { kind: 'rest' };
      });
      vi.advanceTimersByTime(1000);
      host.beat();
    }
  }
  return carrier;
}

test.each<[string, Parameters<typeof carrierOf>[0], string]>([
  ['one host cannot read', (host) => host !== 'ash', 'birch'],
  ['it cannot for less than a lease', (host, minutes) => host !== 'ash' || minutes > 0.9, 'ash'],
  [
    'none can, and its own host is the later to recover',
    (host, minutes) => minutes > (host === 'ash' ? 20.9 : 20),
    'ash',
  ],
])("D23 an issue stays with its host unless the fault is that host's own: %s", (_, canRead, carrier) => {
  expect(carrierOf(canRead)).toBe(carrier);
});

test('new issues keep away from a host whose last pass could not read', () => {
  const { ash, birch } = atWork();
  ash.finish(() => ({ kind: 'retry', progressed: false, isUnread: true, notBefore: Date.now() + 3_600_000 }));
  for (const issue of [2, 3, 4]) ash.term.add({ kind: 'hint', key: keyOf(issue) });
  live([ash, birch], HEARTBEAT_MS);
  expect([ash.passes.size, birch.passes.size]).toEqual([0, 3]);
});

test('what is kept of issues that have come and gone stays far below the 2 MB that Temporal takes', () => {
  const ash = new Host('ash');
  live([ash], 2 * LEASE_MS);
  for (let issue = 0; issue < 6000; issue++) {
    ash.term.add({ kind: 'hint', key: keyOf(issue) });
    ash.term.add({ kind: 'card', key: keyOf(issue), card: 'x'.repeat(600) });
    if (issue % 150 !== 149) continue;
    ash.beat();
    ash.finish();
    ash.beat();
    forgetResting(state!);
  }
  expect(JSON.stringify(state).length).toBeLessThan(1_000_000);
});
