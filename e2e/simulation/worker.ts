// Runs in a thread of its own, as `bundle.ts` has built it, since it replaces the clock for all around it.
import { parentPort, workerData } from 'node:worker_threads';
import fc from 'fast-check';
import { play } from './play.ts';
import { scenarios, type Scenario } from './scenario.ts';
import type { Order, Result } from './simulate.ts';
import { trace } from './trace.ts';
import type { World } from './world.ts';

const { cases, shrinks, traces, stopsAt } = workerData as Order;
// Most answers are a 304, for which Octokit throws.
if (!traces) Error.stackTraceLimit = 0;

/** With `shrinks`, a seed that fails gives the smallest scenario that fails the same property. */
async function scenarioOf(seed: number): Promise<Scenario> {
  const parameters = { seed, numRuns: 1, unbiased: true };
  const [scenario] = fc.sample(scenarios, parameters) as [Scenario];
  const broken = shrinks && (await play(scenario)).violation?.property;
  if (!broken) return scenario;
  const holds = fc.asyncProperty(scenarios, async (smaller) => (await play(smaller)).violation?.property !== broken);
  return (await fc.check(holds, parameters)).counterexample![0];
}

function reached({ forge, agents }: World): string[] {
  const labels = forge.events.flatMap(({ label }) => (label ? `label ${label.name}` : []));
  const parks = forge.comments.flatMap(({ body }) => /Parked as `\w+`|^:bell:/.exec(body)?.[0] ?? []);
  return [...new Set([...labels, ...parks, ...agents.runs.map(({ role }) => role)])];
}

for (const given of cases) {
  const scenario = typeof given === 'number' ? await scenarioOf(given) : given;
  const lines: string[] = [];
  const world = await play(scenario, (made) => traces && trace(made, (line) => lines.push(line)));
  const { violation, agents } = world;
  const seed = typeof given === 'number' ? given : undefined;
  parentPort!.postMessage({
    seed,
    scenario,
    violation,
    trace: lines,
    runs: agents.runs.length,
    reached: reached(world),
  } satisfies Result);
  if (violation && violation.property === stopsAt) break;
}
