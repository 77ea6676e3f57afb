import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { lineOf, writeInto } from './report.ts';
import { misses, type Scenario } from './scenario.ts';
import { commands } from './scenarios/commands.ts';
import { day } from './scenarios/day.ts';
import { idle } from './scenarios/idle.ts';
import { journeys } from './scenarios/journeys.ts';
import { noticing } from './scenarios/noticing.ts';
import { programs } from './scenarios/programs.ts';
import { byRoute } from './traffic.ts';

const PAGE = resolve(import.meta.dirname, '../../../docs/performance.md');
/** The whole day takes longer than all the other scenarios together. */
const SHORT_DAY_HOURS = 4;
const SCENARIOS: readonly Scenario[] = [...journeys, ...idle, ...noticing, ...commands, day, ...programs];

const USAGE = `Usage: npm run bench -- [scenario…] [options]

${SCENARIOS.map(({ name, title, onlyByName }) => `  ${name.padEnd(14)}${title}${onlyByName ? ', only if named' : ''}`).join('\n')}

  --routes      Also print the requests, by route and status
  --write       Put the figures into docs/performance.md
  --hours <n>   The length of the simulated day (default: 24 if scenarios are named, else ${SHORT_DAY_HOURS})

It exits with 1 if a scenario fails or a target is missed.`;

const OPTIONS = {
  routes: { type: 'boolean' },
  write: { type: 'boolean' },
  hours: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
} as const;

function readArguments(): { chosen: readonly Scenario[]; hours: number; routes?: boolean; write?: boolean } {
  try {
    const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
    if (values.help) {
      console.log(USAGE);
      process.exit(0);
    }
    const unknown = positionals.find((word) => !SCENARIOS.some(({ name }) => name === word));
    if (unknown !== undefined) throw new Error(`There is no scenario "${unknown}".`);
    const hours = Number(values.hours ?? (positionals.length > 0 ? 24 : SHORT_DAY_HOURS));
    if (!Number.isInteger(hours) || hours < SHORT_DAY_HOURS)
      throw new Error(`--hours takes a whole number, ${SHORT_DAY_HOURS} or more.`);
    if (process.platform !== 'linux') throw new Error('The benchmark reads /proc, so it needs Linux.');
    const chosen = SCENARIOS.filter(({ name, onlyByName }) =>
      positionals.length > 0 ? positionals.includes(name) : !onlyByName,
    );
    return { ...values, chosen, hours };
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${USAGE}`);
    process.exit(2);
  }
}

const { chosen, hours, routes, write } = readArguments();
for (const scenario of chosen) {
  console.log(`${scenario.name}: ${scenario.title}`);
  const began = performance.now();
  try {
    const { figures, requests = [] } = await scenario.run({ hours });
    console.log([...figures.map(lineOf), ...(routes ? byRoute(requests) : [])].join('\n'));
    if (write && figures.length > 0) writeInto(PAGE, scenario, figures);
    if (figures.some(misses)) process.exitCode = 1;
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  }
  console.log(`  (${Math.round((performance.now() - began) / 1000)} s with its set-up)\n`);
}
