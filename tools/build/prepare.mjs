// npm's `prepare`: runs after an install in a checkout, before packing, and in npm's own clone for a git install.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '../..');
const { npm_command: command, npm_config_global: global, npm_config_global_prefix: prefix, INIT_CWD } = process.env;

function run(program, ...args) {
  // stdout is left to npm, which prints the name of the tarball there.
  execFileSync(program, args, { cwd: root, stdio: ['ignore', 2, 2] });
}

// A fresh clone has no build tools. Nor has npm's own under `-g`, since its inner install inherits that flag.
if (!existsSync(join(root, 'node_modules/.package-lock.json'))) {
  const here = ['--global=false', '--location=project', '--prefix', root, '--dry-run=false'];
  run('npm', 'ci', ...here, '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund');
}

// A checkout has no use for declarations, and a daemon that runs from it may still load the chunks of older builds.
const isOwnInstall = INIT_CWD === root && ['install', 'ci'].includes(command);
const flags = [...(isOwnInstall ? [] : ['--types']), ...(['pack', 'publish'].includes(command) ? ['--clean'] : [])];
run(process.execPath, '--import', 'tsx', 'tools/build/src/main.ts', ...flags);

// That inner install also links the clone into the global folder. npm would unpack through the link, and then delete
// the clone with the product in it.
if (global === 'true' && !isOwnInstall && /_cacache.tmp.git-clone/.test(root)) {
  const installed = join(prefix, 'lib/node_modules/orchestrator');
  if (existsSync(installed) && realpathSync(installed) === root) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
