import { join } from 'node:path';
import { configDefaults, defineConfig } from 'vitest/config';
import { parseCLI } from 'vitest/node';
import tsconfig from './tsconfig.base.json' with { type: 'json' };

/** What is published points its `exports` at built files. Inside the checkout, those names lead to the source. */
const alias = Object.entries(tsconfig.compilerOptions.paths).map(([find, paths]) => ({
  find,
  replacement: join(import.meta.dirname, ...paths),
}));

const ALL = ['{packages,apps,tools,e2e,examples,plugins}/**/*.test.ts'];
/** The journeys that `npm test` has time for. */
const MAIN_JOURNEYS = 'journey|demo-and-graph|start-up|trust|families*';

/** Each runs under `--mode <suite>`. A file belongs to the first that matches it. */
const SUITES: [string, string[]][] = [
  ['fleet', ['**/*.fleet.test.ts']],
  ['install', ['**/*.install.test.ts']],
  ['exhaustive', ['e2e/{crash*,every-point}.test.ts', '**/*.exhaustive.test.ts']],
  ['journeys', [`e2e/!(${MAIN_JOURNEYS}).test.ts`, '{e2e/real-agents,examples,tools/nx-plugin}/**/*.test.ts']],
  ['test', ALL],
];

export default defineConfig(({ mode }) => {
  const place = SUITES.findIndex(([name]) => name === mode);
  if (place === -1) throw new Error(`There is no suite "${mode}".`);
  // A path that is asked for also finds the tests of the two suites that need no further set-up.
  const hasPath = parseCLI(['vitest', ...process.argv.slice(2)], { allowUnknownOptions: true }).filter.length > 0;
  const others = SUITES.slice(0, hasPath ? Math.min(place, 2) : place);
  return {
    test: {
      include: SUITES[place]?.[1],
      exclude: [...configDefaults.exclude, ...others.flatMap(([, files]) => files)],
      alias,
      pool: 'forks',
      maxWorkers: 2,
      // Journeys start real daemons, git servers and agents.
      testTimeout: 60_000,
      hookTimeout: 60_000,
    },
  };
});
