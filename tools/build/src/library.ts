// The `prepack` of a reusable package: builds the package in the working directory into one module and its types.
import { join, relative, resolve } from 'node:path';
import { build } from './build.ts';

const ROOT = resolve(import.meta.dirname, '../../..');

await build(ROOT, [{ name: 'index', entry: join(relative(ROOT, '.'), 'src/index.ts'), kind: 'library' }], {
  clean: true,
  types: true,
  dist: resolve('dist'),
});
