import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { listFiles } from '../files.ts';
import { parseFile } from '../syntax.ts';
import { titlesIn } from './titles.ts';

const LIST = 'docs/guarantees.md';
const ENTRY = /^- \*\*([A-Z]+-?\d+[a-z]?)\*\* +\S/;
/** Looser than `ENTRY`, so that a mistyped entry is reported instead of going unchecked. */
const MEANT_AS_ENTRY = /^\s*[-*+] +\*\*[A-Z]+-?\d/;
/** The files that vitest.config.ts includes. */
const TEST_FILE = /^(packages|apps|tools|e2e|examples)\/.*\.test\.ts$/;

/** Requires a test title to name each listed guarantee. Returns one line for each problem. */
export function checkGuarantees(root: string): string[] {
  const files = listFiles(root);
  if (!files.includes(LIST)) return [`${LIST} is missing.`];
  const entries = readFileSync(join(root, LIST), 'utf8')
    .split('\n')
    .flatMap((text, index) => (MEANT_AS_ENTRY.test(text) ? [{ id: ENTRY.exec(text)?.[1], line: index + 1 }] : []));
  if (entries.length === 0) return [`${LIST} lists no guarantees. Write each as "- **ID** text".`];

  const named = new Set(
    files
      .filter((path) => TEST_FILE.test(path))
      .flatMap((path) => titlesIn(parseFile(root, path).program))
      .flatMap((title) => title.split(/[^\w-]+/)),
  );
  return entries.flatMap(({ id, line }) => {
    const where = `${LIST}:${line}`;
    if (id === undefined) return [`${where}: write this entry as "- **ID** text".`];
    const firstLine = entries.find((entry) => entry.id === id)?.line;
    if (firstLine !== line) return [`${where}: ${id} is already listed on line ${firstLine}.`];
    return named.has(id) ? [] : [`${where}: no test that runs has ${id} in its title.`];
  });
}
