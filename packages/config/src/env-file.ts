import { readFileSync } from 'node:fs';
import { parse } from 'dotenv';
import type { Problem, Variables } from './settings.ts';

const TOKEN_NAMES = new Set([
  'GITHUB_TOKEN',
  'GH_TOKEN',
  'GITHUB_PAT',
  'GH_ENTERPRISE_TOKEN',
  'GITHUB_ENTERPRISE_TOKEN',
  'GIT_TOKEN',
]);

const ASSIGNMENT = /^(?:export\s+)?([A-Za-z_]\w*)\s*=\s*(.*)$/;

export interface EnvFile {
  readonly variables: Variables;
  readonly warnings: readonly string[];
  readonly problems: readonly Problem[];
}

/** Reads a `.env` file line by line, so that a line which would be misread is named and not skipped. */
export function readEnvFile(path: string): EnvFile {
  const variables: Record<string, string> = {};
  const warnings: string[] = [];
  const problems: Problem[] = [];

  const lines = new TextDecoder().decode(readFileSync(path)).split(/\r\n?|\n/);
  for (const [index, line] of lines.map((text) => text.trim()).entries()) {
    if (line === '' || line.startsWith('#')) continue;
    const place = `${path}, line ${index + 1}`;
    const [, name, written = ''] = ASSIGNMENT.exec(line) ?? [];
    if (name === undefined) {
      problems.push({ what: `${place} is not a setting.`, fix: 'Write it as NAME=value, in a UTF-8 file.' });
    } else if (TOKEN_NAMES.has(name)) {
      warnings.push(`${place}: ${name} is ignored, since agents can read this file. Export it, or use a token file.`);
    } else {
      const value = parse(`${name}=${written}`)[name] ?? '';
      const doubt = doubtAbout(written, value, variables[name]);
      if (doubt) problems.push({ what: `${place}: ${name} ${doubt.what}`, fix: doubt.fix });
      else variables[name] = value;
    }
  }
  return { variables, warnings, problems };
}

function doubtAbout(written: string, value: string, earlier: string | undefined): Problem | undefined {
  if (earlier !== undefined && earlier !== value) {
    return { what: 'is set twice, to different values.', fix: 'Remove one of the lines.' };
  }
  if (value.includes('\ufffd')) return { what: 'is not in UTF-8.', fix: 'Save the file as UTF-8.' };
  const quote = /^["']/.exec(written)?.[0];
  if (quote && !written.slice(1).includes(quote)) {
    return { what: 'has a quote that is not closed.', fix: 'Close it on the same line.' };
  }
  if (!written.includes(value)) {
    return { what: 'has a backslash that may or may not be an escape.', fix: 'Put the value in single quotes.' };
  }
  if (quote && !written.startsWith(value) && value.includes(quote)) {
    return {
      what: 'has the same quotes inside as around it.',
      fix: 'Put the whole value in the other kind of quotes.',
    };
  }
  const rest = written.startsWith(value) ? written.slice(value.length) : '';
  const insideQuotes = ['"', "'"].some((mark) => value.split(mark).length % 2 === 0);
  const glued = value === '' ? /^#\S/.test(rest) : rest.startsWith('#');
  if (rest.includes('#') && (insideQuotes || glued)) {
    return { what: 'has a # that may or may not start a comment.', fix: 'Put the whole value in quotes.' };
  }
  return undefined;
}
