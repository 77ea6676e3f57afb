import { join } from 'node:path';

// Bundled, this module lies beside the CLI.
const dist = import.meta.filename.endsWith('.ts') ? '../../../dist' : '.';

/** The CLI of the installation, or of the checkout, that this module belongs to. */
export const BUILT_CLI = join(import.meta.dirname, dist, 'orchestrator.js');
