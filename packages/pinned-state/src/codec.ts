import type { State } from './change.ts';

export const MAX_BODY_LENGTH = 65_536;

export type Decoded = { readonly state: State } | { readonly problem: string };

/** One ASCII line with sorted keys, which no value can close early. */
export function encode(marker: string, state: State): string {
  const json = toAscii(spell(state)).replaceAll(/(--!?)>/g, '$1\\u003e');
  return `<!--${marker} ${json}-->`;
}

/** The same JSON with everything beyond ASCII escaped. */
export function toAscii(json: string): string {
  return json.replaceAll(/[\u007f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Gives `undefined` for a comment that is not a state comment at all. */
export function decode(marker: string, body: string): Decoded | undefined {
  const text = body.trim();
  const opening = `<!--${marker}`;
  const rest = text.slice(opening.length);
  if (!text.startsWith(opening) || /^[\w-]/.test(rest)) return undefined;
  const end = rest.indexOf('-->');
  if (end === -1) return { problem: 'its closing `-->` is missing' };
  if (!rest.endsWith('-->')) return undefined;

  // Up to the last `-->`, since a hand edit may leave one unescaped in a value.
  const state = parseJson(rest.slice(0, -'-->'.length));
  if (isRecord(state)) return { state };
  if (state !== undefined) return { problem: 'it holds something other than a JSON object' };
  const quotesState = parseJson(rest.slice(0, end)) !== undefined;
  return quotesState ? undefined : { problem: 'it is not valid JSON' };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function spell(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(spell).join(', ')}]`;
  if (!isRecord(value)) return JSON.stringify(value ?? null);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  const members = keys.toSorted().map((key) => `${JSON.stringify(key)}: ${spell(value[key])}`);
  return `{${members.join(', ')}}`;
}

export function sameValue(a: unknown, b: unknown): boolean {
  return spell(a) === spell(b);
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
