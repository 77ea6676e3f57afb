import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { LocalScheduler, nameOf, type Outcome, type Turn } from './index.ts';

const REST: Outcome = { kind: 'rest' };
const ONE = { repo: 'a', issue: 1 };
const limits = (global: number, perRepository = global) => ({ global, perRepository: () => perRepository });
const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

beforeEach(() => vi.useFakeTimers({ now: 0 }));
afterEach(() => vi.useRealTimers());

test('TICK-2 under any hints: limits hold, an issue has one pass at a time, and no hint is lost', async () => {
  const hints = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.nat(3), fc.nat(4)), { size: 'medium' });
  const limit = fc.integer({ min: 1, max: 3 });
  const durations = fc.infiniteStream(fc.nat(5));
  const property = fc.asyncProperty(hints, limit, limit, durations, async (script, global, perRepository, times) => {
    const [passing, working, owed] = [new Set<string>(), new Set<string>(), new Set<string>()];
    const breaches: string[] = [];
    const work = async (name: string, turn: Turn): Promise<Outcome> => {
      await sleep(times.next().value);
      if (!turn.takeSlot()) return { kind: 'queued' };
      owed.delete(name);
      working.add(name);
      const inRepository = [...working].filter((other) => other[0] === name[0]);
      if (working.size > global || inRepository.length > perRepository) breaches.push([...working].join());
      await sleep(times.next().value);
      working.delete(name);
      if (times.next().value % 2) turn.releaseSlot();
      await sleep(times.next().value);
      return REST;
    };
    const scheduler = new LocalScheduler(
      (key, turn) => {
        if (passing.has(nameOf(key))) breaches.push(`two passes of ${nameOf(key)}`);
        passing.add(nameOf(key));
        return work(nameOf(key), turn).finally(() => passing.delete(nameOf(key)));
      },
      limits(global, perRepository),
    );
    for (const [repo, issue, gap] of script) {
      owed.add(nameOf({ repo, issue }));
      scheduler.hint({ repo, issue });
      await vi.advanceTimersByTimeAsync(gap);
    }
    await vi.runAllTimersAsync();
    expect([...breaches, ...owed]).toEqual([]);
    await scheduler.idle();
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test('TICK-2 any number of hints during a pass bring exactly one more', async () => {
  const pass = vi.fn(() => sleep(10).then(() => REST));
  const scheduler = new LocalScheduler(pass, limits(1));
  for (let count = 0; count < 5; count++) scheduler.hint(ONE);
  await vi.runAllTimersAsync();
  expect(pass).toHaveBeenCalledTimes(2);
});

/** Hints issues such as `a1`, each of which wants one slot, and gives the order in which they got it. */
async function served(names: string[], global: number, losesInterest?: string, withPulls: string[] = []) {
  const order: string[] = [];
  const asked = new Set<string>();
  const scheduler = new LocalScheduler(async ({ repo, issue }, turn) => {
    const name = repo + issue;
    if (name === losesInterest && asked.has(name)) return REST;
    asked.add(name);
    if (!turn.takeSlot({ isStart: !withPulls.includes(name) })) return { kind: 'queued' };
    order.push(name);
    return sleep(10).then(() => REST);
  }, limits(global));
  for (const name of names) scheduler.hint({ repo: name.charAt(0), issue: Number(name.slice(1)) });
  await Promise.all([scheduler.idle(), vi.runAllTimersAsync()]);
  return order.join(' ');
}

test('repositories take turns, each with its oldest issue first', async () => {
  expect(await served(['c1', 'a9', 'b2', 'a1', 'a2', 'b1'], 1)).toBe('c1 a1 b1 a2 b2 a9');
});

test('issues with a pull request go before those without, and repositories take turns at both', async () => {
  const names = ['c1', 'a1', 'a2', 'a8', 'a9', 'b1', 'b9'];
  expect(await served(names, 1, undefined, ['a8', 'a9', 'b9'])).toBe('c1 a8 b9 a9 b1 a1 a2');
});

test('a slot set aside for an issue that no longer wants it goes to the next', async () => {
  expect(await served(['a1', 'a2', 'a3'], 1, 'a2')).toBe('a1 a3');
});

const retry = (progressed = false, notBefore?: number): Outcome => ({ kind: 'retry', progressed, notBefore });
test.each<[string, Outcome[], number[]]>([
  ['retries back off until one makes progress', [retry(), retry(), retry(), retry(true)], [0, 1, 3, 7, 8]],
  ['a retry obeys notBefore', [retry(false, 5000)], [0, 50]],
  ['a rest ends at its time', [{ kind: 'rest', until: 2000 }], [0, 20]],
  ['a rest too long for a timer is looked at after a day', [{ kind: 'rest', until: 2 ** 40 }], [0, 864_000]],
])('%s', async (_, outcomes, tenthsOfSeconds) => {
  const starts: number[] = [];
  new LocalScheduler(async () => outcomes[starts.push(Math.round(Date.now() / 100)) - 1] ?? REST, limits(1)).hint(ONE);
  await vi.runAllTimersAsync();
  expect(starts).toEqual(tenthsOfSeconds);
});

test.each<[Outcome, number]>([
  [retry(), 2],
  [retry(false, 60_000), 1],
  [{ kind: 'rest', until: 100 }, 1],
])('after %j, idle comes with pass %i', async (first, expected) => {
  let passes = 0;
  const scheduler = new LocalScheduler(async () => (passes++ === 0 ? first : REST), limits(1));
  scheduler.hint(ONE);
  const [atIdle] = await Promise.all([scheduler.idle().then(() => passes), vi.runAllTimersAsync()]);
  expect(atIdle).toBe(expected);
});

test('stop aborts and awaits running passes, and admits nothing more', async () => {
  const seen: string[] = [];
  const scheduler = new LocalScheduler(async ({ issue }, turn) => {
    seen.push(`start ${issue}`);
    if (issue === 3) return retry();
    if (!turn.takeSlot()) return { kind: 'queued' };
    await sleep(10);
    seen.push(`aborted ${turn.signal.aborted}, slot ${await turn.takeSlot()}`);
    return retry();
  }, limits(1));
  for (const issue of [1, 2, 3, 1]) scheduler.hint({ repo: 'a', issue });
  await vi.advanceTimersByTimeAsync(1);
  const stopped = scheduler.stop().then(() => seen.push('stopped'));
  scheduler.hint({ repo: 'a', issue: 4 });
  await Promise.all([stopped, vi.advanceTimersByTimeAsync(10)]);
  expect(seen).toEqual(['start 1', 'start 2', 'start 3', 'aborted true, slot false', 'stopped']);
  expect(vi.getTimerCount()).toBe(0);
});
