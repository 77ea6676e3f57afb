// Reads the values of a record, whatever it holds.
import { endingOf } from '@org/telemetry/endings';
import type { Fields } from './answers.ts';

export function textOf(value: unknown): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

export function numberOf(value: unknown): number | undefined {
  return typeof value === 'number' ? value : undefined;
}

export function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {};
}

export function listOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

/** `cached_tokens` is left out, since it is a part of the input. */
export const TOKEN_KINDS = ['input_tokens', 'output_tokens', 'cache_read_tokens', 'cache_write_tokens'] as const;

export function tokensOf(usage: Fields): number {
  return TOKEN_KINDS.reduce((sum, kind) => sum + (numberOf(usage[kind]) ?? 0), 0);
}

export function hasFailed(run: Fields): boolean {
  return ['error', 'timeout'].includes(endingOf(run));
}

/** Nothing, if the text is not a JSON object. */
export function parseFields(line: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return value === fieldsOf(value) && !Array.isArray(value) ? fieldsOf(value) : undefined;
  } catch {
    return undefined;
  }
}
