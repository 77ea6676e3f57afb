import type { Problem } from '@org/config';
import type { Redact } from '@org/telemetry';
import { indented, oneLine, paint, type Style } from '../terminal.ts';

/** What one check came to. The type leaves no way to fail without a fix. */
export type Finding = { readonly detail?: string } & (
  | { readonly level: 'ok' | 'note'; readonly what: string }
  | ({ readonly level: 'warn' | 'fail' } & Problem)
);

const STYLES: Readonly<Record<Finding['level'], Style>> = { ok: 'green', note: 'dim', warn: 'yellow', fail: 'red' };
const MARGIN = ' '.repeat(8);

export const ok = (what: string, detail?: string): Finding => ({ level: 'ok', what, detail });
export const note = (what: string): Finding => ({ level: 'note', what });
export const warn = (what: string, fix: string, detail?: string): Finding => ({ level: 'warn', what, fix, detail });
export const fail = (what: string, fix: string, detail?: string): Finding => ({ level: 'fail', what, fix, detail });

export function linesOf(finding: Finding, redact: Redact): string[] {
  const { level, what, detail } = finding;
  return [
    `  ${paint(STYLES[level], level.padEnd(4))}  ${oneLine(redact(what))}`,
    ...(detail?.trim() ? [paint('dim', indented(redact(detail), `${MARGIN}| `))] : []),
    ...('fix' in finding ? [`${MARGIN}Fix: ${oneLine(redact(finding.fix))}`] : []),
  ];
}
