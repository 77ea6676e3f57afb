import { fileURLToPath } from 'node:url';

/** Where `npm run agents:install` puts the real CLIs. */
export const BINARIES = {
  CLAUDE_BIN: fileURLToPath(new URL('node_modules/.bin/claude', import.meta.url)),
  CODEX_BIN: fileURLToPath(new URL('node_modules/.bin/codex', import.meta.url)),
};
