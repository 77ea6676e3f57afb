import { stripVTControlCharacters, styleText } from 'node:util';

export type Style = Parameters<typeof styleText>[0];

/** Control characters, and the marks that reorder or break a line. */
const UNSAFE = /(?![\n\t])[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Other people's text, with nothing left in it that a terminal would obey. */
export function plain(text: string): string {
  if (text.search(UNSAFE) === -1) return text;
  return stripVTControlCharacters(text).replaceAll('\r\n', '\n').replaceAll(UNSAFE, ' ');
}

/** The same on one line, so that it cannot pass for a line of ours. */
export function oneLine(text: string, longest = Infinity): string {
  const line = plain(text).replaceAll(/\s+/g, ' ').trim();
  return line.length > longest ? `${line.slice(0, longest - 1).replace(/\p{Cs}$/u, '')}…` : line;
}

export function indented(text: string, margin: string): string {
  return plain(text).trimEnd().replaceAll(/^/gm, margin);
}

/** JSON leaves some of those characters as they are. */
export function json(value: unknown): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, undefined, 2).replaceAll(UNSAFE, escape);
}

export function paint(style: Style, text: string): string {
  return styleText(style, text, { stream: process.stdout });
}

export function print(...lines: readonly string[]): void {
  if (lines.length > 0) process.stdout.write(`${lines.join('\n')}\n`);
}

/** For a command that only prints: a reader that has had enough, as `head` has, ends it quietly. */
export function endWithReader(): void {
  process.stdout.on('error', ({ code }: NodeJS.ErrnoException) => process.exit(code === 'EPIPE' ? 0 : 1));
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** How long ago, in its largest unit. */
export function age(time: string): string {
  const seconds = Math.max(0, Math.floor((Date.now() - Date.parse(time)) / 1000));
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86_400)} days`;
}
