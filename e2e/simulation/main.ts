import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { SABOTAGE } from './sabotage.ts';
import { failuresIn, seeds, simulate, type Result } from './simulate.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seeds: { type: 'string', default: '1000' },
    from: { type: 'string', default: '1' },
    threads: { type: 'string', default: String(availableParallelism()) },
    break: { type: 'string' },
    whole: { type: 'boolean' },
  },
});
const [count, from, threads, ...named] = [values.seeds, values.from, values.threads, ...positionals].map((text) => {
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`"${text}" is not a whole number, 1 or more.`);
  return Number(text);
});
const sabotage = values.break === undefined ? undefined : SABOTAGE[values.break];
if (values.break !== undefined && !sabotage)
  throw new Error(`--break takes one of ${Object.keys(SABOTAGE).join(', ')}.`);

// Seeds that are named are shrunk, and told step by step.
const isClose = named.length > 0;
const order = { cases: isClose ? named : seeds(count!, from), shrinks: isClose && !values.whole, traces: isClose };
const onResult = (result: Result): void => {
  if (isClose) console.log([...result.trace, JSON.stringify(result.scenario)].join('\n'));
  for (const failure of failuresIn([result])) console.log(failure);
};
const results = await simulate(order, { sabotage, threads: isClose ? 1 : threads, onResult });

const failed = failuresIn(results).length;
const reached = results.flatMap((result) => result.reached).toSorted();
const tally = [...new Set(reached)].map((name) => `${name} ${reached.lastIndexOf(name) - reached.indexOf(name) + 1}`);
if (!isClose) console.log(`\nSeeds that reached each: ${tally.join(', ')}\n`);
console.log(
  `${results.length} seeds, ${results.reduce((sum, { runs }) => sum + runs, 0)} agent runs, ${failed} failed.`,
);
process.exitCode = failed > 0 ? 1 : 0;
