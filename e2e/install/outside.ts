import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll } from 'vitest';

export const CHECKOUT = join(import.meta.dirname, '../..');
export const INSTALL_MS = 10 * 60_000;

/** What `npm run` adds to the environment would lead back to the checkout. The user's own npm settings stay. */
const FROM_NPM_RUN = /^(INIT_CWD|NODE_PATH|npm_(?!config_).*|npm_config_(local_|global_)?prefix)$/;
const PATH = process.env['PATH']
  ?.split(delimiter)
  .filter((folder) => !folder.endsWith('node_modules/.bin'))
  .join(delimiter);

/** A folder outside the checkout, as somebody who uses the product would have. It goes when the file's tests end. */
export function outside() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'outside-')));
  afterAll(() => rmSync(root, { recursive: true, force: true }), INSTALL_MS);
  return (name: string, files: Record<string, string | object> = {}): string => {
    mkdirSync(join(root, name), { recursive: true });
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(root, name, path)), { recursive: true });
      writeFileSync(join(root, name, path), typeof content === 'string' ? content : JSON.stringify(content));
    }
    return join(root, name);
  };
}

/** Gives stdout, or throws with both streams. */
export async function run(cwd: string, [program = '', ...args]: string[], env: object = {}): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { cwd, env: { PATH, ...env } })).stdout;
  } catch (cause) {
    throw new Error(`${String(cause)}\n${(cause as { stdout?: string }).stdout}`, { cause });
  }
}

export function npm(cwd: string, ...args: string[]): Promise<string> {
  const own = Object.fromEntries(Object.entries(process.env).filter(([name]) => !FROM_NPM_RUN.test(name)));
  const quick = { npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_fund: 'false' };
  return run(cwd, ['npm', ...args], { ...own, ...quick, PATH });
}

/** Gives the path of the tarball. */
export async function pack(directory: string, destination: string): Promise<string> {
  return join(destination, (await npm(directory, 'pack', '--silent', '--pack-destination', destination)).trim());
}

/** Strictly, the published declarations included. Only the compiler and Node's types come from the checkout. */
export function typeCheck(cwd: string, ...files: string[]): Promise<string> {
  const modules = join(CHECKOUT, 'node_modules');
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--lib', 'es2023', '--types', 'node'];
  return run(cwd, [join(modules, '.bin/tsc'), ...flags, '--typeRoots', join(modules, '@types'), ...files]);
}
