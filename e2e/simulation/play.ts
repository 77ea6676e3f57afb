import { endFaults, FAULTS } from './faults.ts';
import { SLUG } from './names.ts';
import { PROPERTIES } from './properties/index.ts';
import { unrest } from './properties/rest.ts';
import type { Deed, Fault, Scenario } from './scenario.ts';
import { wiring } from './stand-ins/wiring.ts';
import { World } from './world.ts';

/** Longer than a run, and than a poll. */
const QUIET_MS = 35_000;
/** Longer than the debounce with a poll, and than the memory of our own writes. */
const AT_REST_MS = 100_000;
const PATIENCE_MS = 3_600_000;

/** Plays a scenario until a property fails, or faults have stopped and everything is at rest. */
export async function play(scenario: Scenario, watch?: (world: World) => void): Promise<World> {
  const world = (wiring.world = new World(scenario));
  watch?.(world);
  for (const property of PROPERTIES) property(world);
  await world.clock.run(story(world));
  world.clock.kill();
  return world;
}

async function story(world: World): Promise<void> {
  const { scenario, clock, people } = world;
  await world.network.repositories.add(SLUG);
  people.file(scenario.start);
  world.daemon.start();

  for (const { writes, ms, what, pick } of scenario.steps) {
    for (let left = writes; left > 0 && (await nextWrite(world, QUIET_MS));) left--;
    await clock.sleep(ms);
    if (world.violation) return;
    const open = world.issues.filter(({ isOpen }) => isOpen !== (what === 'reopen'));
    const issue = open[pick % open.length] ?? world.issues[0]!;
    world.note(`>>> ${what} (#${issue.number})`);
    if (what in FAULTS) FAULTS[what as Fault](world);
    else await people.act(what as Deed, issue);
  }

  world.note('>>> faults stop');
  endFaults(world);
  people.unpause();
  await comeToRest(world);
  for (let round = 0; round < scenario.rounds && !world.violation; round++) {
    world.note('>>> everybody does as told');
    for (const issue of world.issues.filter(({ isOpen }) => isOpen)) await people.act('do as told', issue);
    await comeToRest(world);
  }
}

async function comeToRest(world: World): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (!world.violation) {
    const isBusy = await nextWrite(world, AT_REST_MS);
    const restless = isBusy ? 'The daemon keeps writing.' : unrest(world);
    if (!restless) return void world.emit('rest');
    if (Date.now() > deadline) world.fail('rest', restless);
  }
}

/** Whether the daemon writes within this time. */
function nextWrite(world: World, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const wrote = () => resolve(true);
    world.once('write', wrote);
    world.clock.after(ms, () => {
      world.off('write', wrote);
      resolve(false);
    });
  });
}
