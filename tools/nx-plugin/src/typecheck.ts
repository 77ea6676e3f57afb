// Type-checks one package. tsc takes its files from a tsconfig and packages have none, so this writes one.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { $ } from 'zx';

const [directory, ...tscArguments] = process.argv.slice(2);
if (directory === undefined) throw new Error('Usage: typecheck.ts <package directory> [tsc options]');

const root = resolve(import.meta.dirname, '../../..');
const project = join(root, '.nx/typecheck', directory);
const config = {
  extends: join(root, 'tsconfig.json'),
  // Nothing imports ambient declarations, so those of the package's dependencies have to be listed.
  include: [join(root, directory, 'src'), join(root, 'packages/*/src/**/*.d.ts')],
};
mkdirSync(project, { recursive: true });
writeFileSync(join(project, 'tsconfig.json'), JSON.stringify(config));

const tsc = $({ cwd: root, preferLocal: true, stdio: 'inherit', nothrow: true });
process.exitCode = (await tsc`tsc --project ${project} ${tscArguments}`).exitCode ?? 1;
