import { sha256 } from '@org/prompts';
import type { Message } from '@org/registry';
import type { EngineState } from '../state.ts';

/** Each takes about 35 characters of the state. */
const REMEMBERED = 100;

/** Digests of what was said on the pull request, by which a later edit is told. */
export function textsOf(messages: readonly Message[]): Record<string, string> {
  const newest = messages.toSorted((a, b) => a.at - b.at).slice(-REMEMBERED);
  return Object.fromEntries(newest.map((message) => [keyOf(message), digestOf(message)]));
}

export function isEditedSinceRead(message: Message, { read_pull_texts: read }: EngineState): boolean {
  const digest = read?.[keyOf(message)];
  return digest !== undefined && digest !== digestOf(message);
}

function keyOf({ surface, id }: Message): string {
  return `${surface}-${id}`;
}

/** Ticking a box edits a comment too, and asks for nothing. */
function digestOf({ body }: Message): string {
  return sha256(body.replaceAll(/\[x\]/gi, '[ ]').replaceAll(/\s+/g, ' ').trim()).slice(0, 8);
}
