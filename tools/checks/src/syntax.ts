import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseSync, type Program } from 'oxc-parser';

export interface ParsedFile {
  readonly program: Program;
  readonly lineAt: (offset: number) => number;
}

/** Throws on a syntax error: a file that was only half read would pass checks that it should fail. */
export function parseFile(root: string, path: string): ParsedFile {
  const text = readFileSync(join(root, path), 'utf8');
  const { program, errors } = parseSync(path, text);
  if (errors[0]) throw new Error(`${path} cannot be parsed: ${errors[0].message}`);
  return { program, lineAt: (offset) => text.slice(0, offset).split('\n').length };
}
