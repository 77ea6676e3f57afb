import { fileURLToPath } from 'node:url';

/** The stage that docs/plugins.md has its readers write. */
export const LICENCE_CHECK = fileURLToPath(new URL('../examples/licence-check/plugin.ts', import.meta.url));
