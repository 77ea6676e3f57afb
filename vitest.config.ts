import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{packages,apps,tools,e2e}/**/*.test.ts'],
    pool: 'forks',
    maxWorkers: 2,
    // Journeys start real daemons, git servers and agents.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
