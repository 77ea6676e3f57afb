import { join } from 'node:path';
import { configDefaults, defineConfig } from 'vitest/config';

/** Slow suites, each in files named `*.<suite>.test.ts`, which run only under `--mode <suite>`. */
const SUITES = ['fleet', 'install'];

export default defineConfig(({ mode }) => {
  const [suffix, others] = SUITES.includes(mode) ? [`.${mode}`, []] : ['', SUITES];
  return {
    test: {
      include: [`{packages,apps,tools,e2e,examples,plugins}/**/*${suffix}.test.ts`],
      exclude: [...configDefaults.exclude, ...others.map((suite) => `**/*.${suite}.test.ts`)],
      // The examples import the product by its name, as outside authors do.
      alias: { 'orchestrator/testing': join(import.meta.dirname, 'packages/testing/src/index.ts') },
      pool: 'forks',
      maxWorkers: 2,
      // Journeys start real daemons, git servers and agents.
      testTimeout: 60_000,
      hookTimeout: 60_000,
    },
  };
});
