import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { logDirectoryOf, type Environment } from '../../environment.ts';
import type { ConfiguredTarget } from '../../preflight.ts';
import { fail, warn, type Finding } from '../finding.ts';

const OPEN_TO_OTHERS = 0o077;

export function checkFiles(environment: Environment, targets: readonly ConfiguredTarget[]): Finding[] {
  const secrets = new Set(targets.flatMap(({ credentialFiles }) => credentialFiles));
  const exposed = [...secrets].filter((path) => statSync(path).mode & OPEN_TO_OTHERS);
  const logs = logDirectoryOf(environment);
  return [
    ...exposed.map((path) => warn(`${path} is open to other users.`, `chmod 600 ${path}`)),
    ...(canHoldFiles(logs)
      ? []
      : [fail(`Logs cannot be written in ${logs}.`, 'Set LOG_DIR to a folder of this user.')]),
  ];
}

/** Whether it is a folder that can be written in, or could be made as one. */
function canHoldFiles(path: string): boolean {
  if (!existsSync(path)) return canHoldFiles(dirname(path));
  try {
    accessSync(path, constants.W_OK);
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
