// Makes a checkout ready to run. It starts before anything is installed, so it is plain JavaScript on Node alone.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '../..');
// npm writes its record of what it installed last, so an interrupted install leaves none.
const record = join(root, 'node_modules/.package-lock.json');

function packagesIn(lockFile) {
  return JSON.parse(readFileSync(lockFile, 'utf8')).packages;
}

function matchesLockFile() {
  const installed = packagesIn(record);
  return Object.entries(packagesIn(join(root, 'package-lock.json'))).every(([path, wanted]) => {
    if (!path.includes('node_modules/')) return true;
    const found = installed[path];
    // Optional packages are mostly binaries for other platforms.
    return found ? found.version === wanted.version : wanted.optional;
  });
}

function npm(...args) {
  // Set-up reports on stderr, leaving stdout to the command that follows.
  const { status, error } = spawnSync('npm', args, { cwd: root, stdio: ['ignore', 2, 2] });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

// NODE_ENV=production would leave out the development tools.
const flags = ['--include=dev', '--no-audit', '--no-fund'];
if (!existsSync(record)) npm('ci', ...flags);
// Unlike `ci`, this does not empty node_modules under whatever is running from it.
else if (!matchesLockFile()) npm('install', '--no-save', ...flags);
npm('run', '--silent', 'build');
