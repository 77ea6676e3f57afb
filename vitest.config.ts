import { join } from 'node:path';
import { configDefaults, defineConfig } from 'vitest/config';
import tsconfig from './tsconfig.base.json' with { type: 'json' };

/** What is published points its `exports` at built files. Inside the checkout, those names lead to the source. */
const alias = Object.entries(tsconfig.compilerOptions.paths).map(([find, paths]) => ({
  find,
  replacement: join(import.meta.dirname, ...paths),
}));

/** Slow suites, each in files named `*.<suite>.test.ts`, which run only under `--mode <suite>`. */
const SUITES = ['fleet', 'install'];

export default defineConfig(({ mode }) => {
  const [suffix, others] = SUITES.includes(mode) ? [`.${mode}`, []] : ['', SUITES];
  return {
    test: {
      include: [`{packages,apps,tools,e2e,examples,plugins}/**/*${suffix}.test.ts`],
      exclude: [...configDefaults.exclude, ...others.map((suite) => `**/*.${suite}.test.ts`)],
      alias,
      pool: 'forks',
      maxWorkers: 2,
      // Journeys start real daemons, git servers and agents.
      testTimeout: 60_000,
      hookTimeout: 60_000,
    },
  };
});
