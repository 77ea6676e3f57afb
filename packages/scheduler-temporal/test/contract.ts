import { setTimeout as sleep } from 'node:timers/promises';
import { nameOf, type Limits, type Outcome, type Pass, type Poller, type Scheduler } from '@org/scheduler';
import { expect, onTestFinished, test, vi } from 'vitest';

export const REST: Outcome = { kind: 'rest' };
export const limits = (global: number, perRepository = global): Limits => ({
  global,
  perRepository: () => perRepository,
});
export const eventually = (check: () => unknown): Promise<unknown> =>
  vi.waitFor(check, { timeout: 45_000, interval: 20 });

export function gate(): { open: () => void; opened: Promise<void> } {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}

interface QuietPoller extends Poller {
  watching: number;
  readonly heard: unknown[];
}

interface Serving {
  readonly scheduler: Scheduler;
  readonly pollers: QuietPoller[];
  readonly led: Promise<boolean>[];
  /** Takes names such as `a1`. */
  readonly hint: (...names: string[]) => void;
}

/** Finds nothing, and keeps what it hears. */
export function quietPoller(): QuietPoller {
  const poller: QuietPoller = {
    watching: 0,
    heard: [],
    hear: (issue: number, note: unknown) => void poller.heard.push([issue, note]),
    wake: (numbers) => void poller.heard.push(numbers),
    async watch(signal: AbortSignal) {
      poller.watching++;
      await new Promise((resolve) => signal.addEventListener('abort', resolve));
      poller.watching--;
      return true;
    },
  };
  return poller;
}

/** What the engine may rely on, whichever scheduler it is given. */
export function schedulerContract(make: (pass: Pass, limits: Limits) => Promise<Scheduler>): void {
  async function serving(pass: Pass, given: Limits, repos = ['a', 'b', 'c']): Promise<Serving> {
    const scheduler = await make(pass, given);
    onTestFinished(() => scheduler.stop());
    const pollers = repos.map(() => quietPoller());
    const led = repos.map((repo, index) => scheduler.lead(repo, pollers[index]!));
    await eventually(() => expect(pollers.map(({ watching }) => watching)).not.toContain(0));
    const hint = (...names: string[]): void => {
      for (const name of names) scheduler.hint({ repo: name.charAt(0), issue: Number(name.slice(1)) });
    };
    return { scheduler, pollers, led, hint };
  }

  test('TICK-2 limits hold, an issue has one pass at a time, and every hinted issue gets its slot', async () => {
    const [passing, working, worked] = [new Set<string>(), new Set<string>(), new Set<string>()];
    const peaks = { passes: 0, all: 0, inOne: 0 };
    const full = gate();
    const { scheduler, hint } = await serving(
      async (key, turn) => {
        const name = nameOf(key);
        if (passing.has(name)) peaks.passes++;
        passing.add(name);
        const hasSlot = await turn.takeSlot();
        if (hasSlot) {
          worked.add(name);
          if (working.add(name).size === 3) full.open();
          peaks.all = Math.max(peaks.all, working.size);
          peaks.inOne = Math.max(peaks.inOne, [...working].filter((other) => other[0] === name[0]).length);
          await full.opened.then(() => sleep(20));
          working.delete(name);
        }
        passing.delete(name);
        return hasSlot ? REST : { kind: 'queued' };
      },
      limits(3, 2),
    );
    const names = ['a1', 'a2', 'a3', 'a4', 'b1', 'b2', 'b3', 'c1'];
    hint(...names, ...names);
    await scheduler.idle();
    expect(peaks).toEqual({ passes: 0, all: 3, inOne: 2 });
    expect(worked.size).toBe(names.length);
  });

  test('TICK-2 any number of hints during a pass bring exactly one more', async () => {
    const held = gate();
    const passes: number[] = [];
    const { scheduler, hint } = await serving(async ({ issue }) => {
      passes.push(issue);
      if (issue === 1) await held.opened;
      return REST;
    }, limits(1));
    hint('a1');
    await eventually(() => expect(passes).toEqual([1]));
    hint('a1', 'a1', 'a1', 'a2');
    await eventually(() => expect(passes).toEqual([1, 2]));
    held.open();
    await scheduler.idle();
    expect(passes).toEqual([1, 2, 1]);
  });

  test('finishing goes before starting, repositories take turns, and a slot that is not wanted goes on', async () => {
    const [order, refused] = [[] as string[], new Set<string>()];
    const held = gate();
    const { scheduler, hint } = await serving(async ({ repo, issue }, turn) => {
      const name = repo + issue;
      if (name === 'a2' && refused.has(name)) return REST;
      if (!(await turn.takeSlot({ isStart: issue < 8 }))) {
        refused.add(name);
        return { kind: 'queued' };
      }
      order.push(name);
      return held.opened.then(() => REST);
    }, limits(1));
    hint('c1');
    await eventually(() => expect(order).toEqual(['c1']));
    hint('a3', 'a1', 'a2', 'a9', 'a8', 'b1', 'b9');
    await eventually(() => expect(refused.size).toBe(7));
    held.open();
    await scheduler.idle();
    expect(order.join(' ')).toBe('c1 a8 b9 a9 b1 a1 a3');
  });

  test('idle waits for quick retries and not for a rest, which ends by itself and never early', async () => {
    const starts: number[] = [];
    let until = 0;
    const { scheduler, hint } = await serving(async () => {
      starts.push(Date.now());
      if (starts.length < 3) return { kind: 'retry', progressed: false };
      return starts.length === 3 ? { kind: 'rest', until: (until = Date.now() + 4000) } : REST;
    }, limits(1));
    hint('a1');
    await scheduler.idle();
    expect(starts).toHaveLength(3);
    await eventually(() => expect(starts).toHaveLength(4));
    expect(starts[3]).toBeGreaterThanOrEqual(until);
  });

  test("notes and wake-ups reach their own repository's poller, and repositories keep their spelling", async () => {
    const { scheduler, pollers } = await serving(async ({ repo }) => ({ ...REST, note: { repo } }), limits(1), [
      'Acme/App',
      'b',
    ]);
    scheduler.wake('Acme/App', [8]);
    scheduler.hint({ repo: 'Acme/App', issue: 7 });
    await scheduler.idle();
    expect(pollers.map(({ heard }) => heard)).toEqual([[[8], [7, { repo: 'Acme/App' }]], []]);
  });

  test('lead resolves as a watch that ends by itself does', async () => {
    const { scheduler } = await serving(async () => REST, limits(1), []);
    expect(await scheduler.lead('d', { watch: async () => false, hear() {}, wake() {} })).toBe(false);
  });

  test('stop ends the polls, aborts and awaits running passes, and admits nothing more', async () => {
    const seen: string[] = [];
    const { scheduler, hint, led, pollers } = await serving(async ({ issue }, turn) => {
      if (!(await turn.takeSlot())) {
        seen.push(`queued ${issue}`);
        return { kind: 'queued' };
      }
      await new Promise((resolve) => turn.signal.addEventListener('abort', resolve)).then(() => sleep(50));
      seen.push(`aborted ${issue}, slot ${await turn.takeSlot()}`);
      return REST;
    }, limits(1));
    hint('a1', 'a2');
    await eventually(() => expect(seen).toEqual(['queued 2']));
    const stopped = scheduler.stop();
    hint('a3');
    await stopped.then(() => scheduler.idle());
    expect(seen).toEqual(['queued 2', 'aborted 1, slot false']);
    expect(await Promise.all([scheduler.ended, ...led])).toEqual([true, true, true, true]);
    expect(pollers.map(({ watching }) => watching)).toEqual([0, 0, 0]);
  });
}
