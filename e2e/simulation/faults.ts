import type { Fate } from './network.ts';
import type { Fault } from './scenario.ts';
import type { World } from './world.ts';

const LAG_LASTS_MS = 60_000;

const atNextWrite = (fate: Fate) => (world: World) => void world.network.fates.push(fate);

const lagBy = (ms: number) => (world: World) => {
  const { conditions } = world.network;
  conditions.readLagMs = ms;
  world.worstLagMs = Math.max(world.worstLagMs, ms);
  world.hazyUntil = Date.now() + LAG_LASTS_MS * 1.5;
  world.clock.after(LAG_LASTS_MS, () => (conditions.readLagMs = 0));
};

export const FAULTS: Record<Fault, (world: World) => unknown> = {
  kill: (world) => world.daemon.kill(),
  stop: (world) => world.daemon.stop(),
  'lose the disk': loseDisk,
  'kill before a write': atNextWrite('kill before'),
  'kill after a write': atNextWrite('kill after'),
  'lose an answer': atNextWrite('unanswered'),
  'lose a request': atNextWrite('lost'),
  'answer nothing for long': atNextWrite('hang'),
  'fail a read': ({ network }) => (network.readsUntilFailure = 3),
  'answer 502 after writing': atNextWrite('502'),
  'write late': atNextWrite('late'),
  'lag reads': lagBy(3000),
  'lag reads badly': lagBy(12_000),
  'limit the rate': ({ network }) => (network.limitedUntil = Date.now() + 40_000),
  'go offline': ({ network }) => (network.offlineUntil = Date.now() + 40_000),
  'refuse a push': ({ network }) => (network.refusesPush = true),
  'fail CI': (world) => (world.failsCi = true),
  'fail a command': ({ agents }) => (agents.failsCommand = true),
};

/** The host comes back a minute later under its name, with a new clone and no files. */
function loseDisk(world: World): void {
  if (!world.daemon.kill(60_000)) return;
  world.daemon.wipeFiles();
  world.clone = world.freshClone();
  world.diskLostAt = Date.now();
  for (const run of world.agents.runs) run.endedAt ??= Date.now();
}

/** Calls off the faults that have yet to strike. Those under way run out by themselves, as the agents’ moods do. */
export function endFaults(world: World): void {
  Object.assign(world.network, { fates: [], refusesPush: false, readsUntilFailure: 0 });
  world.agents.failsCommand = false;
  world.failsCi = false;
}
