import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { lineOf, writeInto } from './report.ts';
import { misses, type RunOptions, type Scenario } from './scenario.ts';
import { commands } from './scenarios/commands.ts';
import { dashboard } from './scenarios/dashboard.ts';
import { day } from './scenarios/day.ts';
import { threeHosts } from './scenarios/fleet.ts';
import { idle } from './scenarios/idle.ts';
import { journeys } from './scenarios/journeys.ts';
import { noticing } from './scenarios/noticing.ts';
import { byRoute } from './traffic.ts';

const PAGE = resolve(import.meta.dirname, '../../../docs/performance.md');
/** The whole day takes longer than all the other scenarios together. */
const SHORT_DAY_HOURS = 4;
const SCENARIOS: readonly Scenario[] = [...journeys, ...idle, ...noticing, ...commands, day, dashboard, threeHosts];

const USAGE = `Usage: npm run bench -- [scenario…] [options]

${SCENARIOS.map(({ name, title, onlyByName }) => `  ${name.padEnd(14)}${title}${onlyByName ? ', only if named' : ''}`).join('\n')}

  --routes      Also print the requests, by route and status
  --write       Put the figures into docs/performance.md
  --hours <n>   The length of the simulated day (default: 24 if scenarios are named, else ${SHORT_DAY_HOURS})
  --issues <n>  The fleet's issues (default: 30)
  --slots <n>   The slots on each of its hosts (default: 1)
  --wait <n>    The seconds that each of its agents takes (default: 4)

It exits with 1 if a scenario fails or a target is missed.`;

const OPTIONS = {
  routes: { type: 'boolean' },
  write: { type: 'boolean' },
  hours: { type: 'string' },
  issues: { type: 'string' },
  slots: { type: 'string' },
  wait: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
} as const;

function readArguments(): { chosen: readonly Scenario[]; load: RunOptions; routes?: boolean; write?: boolean } {
  try {
    const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
    if (values.help) {
      console.log(USAGE);
      process.exit(0);
    }
    const unknown = positionals.find((word) => !SCENARIOS.some(({ name }) => name === word));
    if (unknown !== undefined) throw new Error(`There is no scenario "${unknown}".`);
    const whole = (name: keyof RunOptions, fallback: number, least = 1): number => {
      const value = Number(values[name] ?? fallback);
      if (Number.isInteger(value) && value >= least) return value;
      throw new Error(`--${name} takes a whole number, ${least} or more.`);
    };
    const hours = whole('hours', positionals.length > 0 ? 24 : SHORT_DAY_HOURS, SHORT_DAY_HOURS);
    const load = { hours, issues: whole('issues', 30), slots: whole('slots', 1), wait: whole('wait', 4) };
    if (process.platform !== 'linux') throw new Error('The benchmark reads /proc, so it needs Linux.');
    const chosen = SCENARIOS.filter(({ name, onlyByName }) =>
      positionals.length > 0 ? positionals.includes(name) : !onlyByName,
    );
    return { ...values, chosen, load };
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${USAGE}`);
    process.exit(2);
  }
}

const { chosen, load, routes, write } = readArguments();
for (const scenario of chosen) {
  console.log(`${scenario.name}: ${scenario.title}`);
  const began = performance.now();
  try {
    const { figures, requests = [] } = await scenario.run(load);
    console.log([...figures.map(lineOf), ...(routes ? byRoute(requests) : [])].join('\n'));
    if (write && figures.length > 0) writeInto(PAGE, scenario, figures);
    if (figures.some(misses)) process.exitCode = 1;
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  }
  console.log(`  (${Math.round((performance.now() - began) / 1000)} s with its set-up)\n`);
}
