import { fileURLToPath } from 'node:url';

/** Where `npm run agents:install` puts the real CLIs. */
export const BINARIES = {
  CLAUDE_BIN: fileURLToPath(new URL('node_modules/.bin/claude', import.meta.url)),
  CODEX_BIN: fileURLToPath(new URL('node_modules/.bin/codex', import.meta.url)),
  GEMINI_BIN: fileURLToPath(new URL('node_modules/.bin/gemini', import.meta.url)),
  // Its entry in `.bin` needs an install script, which would run the CLI with the network up.
  OPENCODE_BIN: fileURLToPath(new URL(`node_modules/opencode-linux-${process.arch}/bin/opencode`, import.meta.url)),
};
