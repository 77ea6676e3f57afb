import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { readEnvFile } from '@org/config';

export type Values = Readonly<Record<string, string>>;

/** Replaces a file in one step with one that only this user can read. `check` sees it first, and may throw. */
export function writePrivately(path: string, content: string | Buffer, check?: (draft: string) => void): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const real = existsSync(path) ? realpathSync(path) : path;
  const draft = `${real}.${process.pid}.new`;
  try {
    writeFileSync(draft, content, { mode: 0o600, flag: 'wx', flush: true });
    check?.(draft);
    renameSync(draft, real);
  } finally {
    rmSync(draft, { force: true });
  }
}

/**
 * Sets values in a settings file, and gives those that were not there already. Every other byte stays, and a line that
 * is replaced or `retired` becomes a comment.
 */
export function updateEnvFile(path: string, wanted: Values, retired: readonly string[] = []): Values {
  const before = existsSync(path) ? readEnvFile(path).variables : {};
  const changed = Object.entries(wanted).filter(([name, value]) => before[name] !== value);
  if (changed.length === 0) return {};

  // As Latin-1, each byte is one character, and goes back as it came.
  const text = existsSync(path) ? readFileSync(path, 'latin1') : '';
  const lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const outdated = [...retired, ...changed.map(([name]) => name)].join('|');
  const kept = text.replaceAll(
    new RegExp(String.raw`^(ï»¿)?(?=[ \t]*(export[ \t]+)?(${outdated})[ \t]*=)`, 'gm'),
    '$1# ',
  );
  const added = changed.map(([name, value]) => `${name}=${quoted(value)}${lineEnd}`).join('');
  const gap = /[^\r\n]$/.test(kept) ? lineEnd : '';

  writePrivately(path, Buffer.concat([Buffer.from(kept + gap, 'latin1'), Buffer.from(added)]), (draft) => {
    const { variables, problems } = readEnvFile(draft);
    const lost = changed.find(([name, value]) => variables[name] !== value)?.[0];
    if (lost === undefined && problems.length === 0) return;
    throw new Error(
      `${lost ?? 'A setting'} would not be read back from ${path} as it was given, so that file is unchanged. ` +
        'Keep it to one line of visible characters, with one kind of quotes.',
    );
  });
  return Object.fromEntries(changed);
}

function quoted(value: string): string {
  if (/^[\w@/:.,~+-]*$/.test(value)) return value;
  const mark = ["'", '"'].find((one) => !value.includes(one)) ?? '';
  return mark + value + mark;
}
