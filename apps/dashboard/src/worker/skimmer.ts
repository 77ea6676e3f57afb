import { Spelling, type Chunk } from './spelling.ts';

// An enum, since the bundler writes its members out as numbers. It makes variables of constants.
enum Byte {
  Space = 0x20,
  Quote = 0x22,
  Comma = 0x2c,
  Colon = 0x3a,
  OpenList = 0x5b,
  Backslash = 0x5c,
  CloseList = 0x5d,
  Open = 0x7b,
  Close = 0x7d,
}

const MOST_GUESSES = 12;

/** What stands before a value, such as `,"issue":`. */
interface Lead {
  readonly spelling: Spelling;
  /** Its place among the wanted keys, or -1. */
  readonly key: number;
  /** The leads that have come after it. Records have few shapes, so the next is nearly always among them. */
  readonly next: Lead[];
}

/**
 * Finds where some members of a one-line JSON object are, and builds nothing. On a million records `JSON.parse` takes
 * longer than a person should wait. It checks the object's outline, which is what a torn line breaks.
 */
export class Skimmer {
  /** Where the value of each wanted key starts and ends, in the order of the keys. One that is absent ends at 0. */
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly #leads = new Map<string, Lead>();
  readonly #first: Lead[] = [];

  constructor(private readonly keys: readonly string[]) {
    this.starts = new Int32Array(keys.length);
    this.ends = new Int32Array(keys.length);
  }

  /** Whether the chunk's bytes `from..to` are one whole object. */
  skim(chunk: Chunk, from: number, to: number): boolean {
    const { bytes, view } = chunk;
    const { starts, ends } = this;
    for (let key = 0; key < ends.length; key++) ends[key] = 0;
    let guesses = this.#first;
    for (let at = from; ;) {
      const lead = guessed(guesses, view, at, to) ?? this.#read(chunk, at, to, guesses);
      if (!lead) {
        const close = pastSpace(bytes, at, to);
        return at > from && close < to && bytes[close] === Byte.Close && pastSpace(bytes, close + 1, to) === to;
      }
      const start = pastSpace(bytes, at + lead.spelling.length, to);
      at = pastValue(bytes, start, to);
      if (at === start) return false;
      if (lead.key >= 0) {
        starts[lead.key] = start;
        ends[lead.key] = at;
      }
      guesses = lead.next;
    }
  }

  #read(chunk: Chunk, from: number, to: number, guesses: Lead[]): Lead | undefined {
    const { bytes } = chunk;
    const mark = pastSpace(bytes, from, to);
    if (bytes[mark] !== (guesses === this.#first ? Byte.Open : Byte.Comma)) return undefined;
    const keyStart = pastSpace(bytes, mark + 1, to);
    const keyEnd = pastString(bytes, keyStart, to);
    const colon = pastSpace(bytes, keyEnd, to);
    if (colon >= to || bytes[keyStart] !== Byte.Quote || bytes[colon] !== Byte.Colon) return undefined;

    const text = bytes.toString('latin1', from, colon + 1);
    const lead = this.#leads.get(text) ?? {
      spelling: new Spelling(chunk, from, colon + 1),
      key: this.keys.indexOf(bytes.toString('utf8', keyStart + 1, keyEnd - 1)),
      next: [],
    };
    this.#leads.set(text, lead);
    if (guesses.push(lead) > MOST_GUESSES) guesses.shift();
    return lead;
  }
}

function guessed(guesses: readonly Lead[], view: DataView, at: number, to: number): Lead | undefined {
  for (let guess = 0; guess < guesses.length; guess++) {
    const lead = guesses[guess]!;
    if (at + lead.spelling.length < to && lead.spelling.isAt(view, at)) return lead;
  }
  return undefined;
}

function pastSpace(bytes: Uint8Array, from: number, to: number): number {
  let at = from;
  while (at < to && bytes[at]! <= Byte.Space) at++;
  return at;
}

function pastString(bytes: Uint8Array, from: number, to: number): number {
  for (let at = from + 1; at < to; at++) {
    const byte = bytes[at];
    if (byte === Byte.Quote) return at + 1;
    if (byte === Byte.Backslash) at++;
  }
  return to;
}

function pastValue(bytes: Uint8Array, from: number, to: number): number {
  const first = bytes[from];
  if (first === Byte.Quote) return pastString(bytes, from, to);
  if (first === Byte.Open || first === Byte.OpenList) return pastNested(bytes, from, to);
  let at = from;
  // Numbers, true, false and null are all spelt with the bytes between the quote and the brace, but for the comma.
  for (let byte = first!; at < to && byte > Byte.Quote && byte < Byte.Open && byte !== Byte.Comma;) byte = bytes[++at]!;
  return at;
}

function pastNested(bytes: Uint8Array, from: number, to: number): number {
  for (let at = from, depth = 0; at < to; at++) {
    const byte = bytes[at];
    if (byte === Byte.Quote) at = pastString(bytes, at, to) - 1;
    else if (byte === Byte.Open || byte === Byte.OpenList) depth++;
    else if ((byte === Byte.Close || byte === Byte.CloseList) && --depth === 0) return at + 1;
  }
  return to;
}
