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

/** What comes along with text from a web page or a terminal. Joiners are left alone, since names and emoji need them. */
const UNSEEN = /(?![\t \u200c\u200d])[\p{Cc}\p{Cf}\p{Z}]/u;

export interface EnvFile {
  readonly variables: Variables;
  readonly warnings: readonly string[];
  readonly problems: readonly Problem[];
}

/** Reads a `.env` file line by line, so that a line which would be misread is named and not skipped. */
export function readEnvFile(path: string): EnvFile {
  const refused = (what: string, fix: string): EnvFile => ({ variables: {}, warnings: [], problems: [{ what, fix }] });
  let text: string;
  try {
    text = new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return refused(`${path} cannot be read (${code}).`, 'Make it a file that this user can read.');
  }
  if (!text.includes('\0')) return parseLines(path, text.split(/\r\n?|\n/));
  return refused(`${path} has NUL bytes in it, as a UTF-16 file does.`, 'Save it as plain text in UTF-8.');
}

function parseLines(path: string, lines: readonly string[]): EnvFile {
  const variables: Record<string, string> = {};
  const warnings: string[] = [];
  const problems: Problem[] = [];

  for (const [index, line] of lines.map((text) => text.trim()).entries()) {
    if (line === '' || line.startsWith('#')) continue;
    const place = `${path}, line ${index + 1}`;
    const [, name, written = ''] = ASSIGNMENT.exec(line) ?? [];
    const unseen = UNSEEN.exec(line)?.[0].codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
    if (unseen) {
      const what = `${place} has an invisible character or a special space (U+${unseen}), as pasted text often does.`;
      problems.push({ what, fix: 'Type the line again.' });
    } else if (name === undefined) {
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
  if (/^[“”„‘’].*[“”‘’]$/.test(written.startsWith(value) ? value : '')) {
    return { what: 'is in curly quotes, which would become part of the value.', fix: 'Use straight ones.' };
  }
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
