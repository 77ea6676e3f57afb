import type { Analytics, SkillUse } from '../answers.ts';
import { fieldsOf, listOf, textOf } from '../fields.ts';
import type { EventIndex } from './event-index.ts';
import { present } from './table.ts';

const SCATTER = 0x9e3779b1;
const WAYS = ['offered', 'used', 'mentioned'] as const;

/** How many sessions had each list of skills, by the list's word. Most sessions are alike. */
type ListCounts = Record<(typeof WAYS)[number], number[]>;

/** Counts by session, since a resumed one still holds the skills that its earlier runs loaded. */
export function skillsOf(index: EventIndex, runs: Uint32Array, repo: string | undefined): Analytics['skills'] {
  const { sessions, counts, levels } = countSessions(index, runs);
  const uses = new Map<string, SkillUse>();
  const useOf = (name: string): SkillUse =>
    uses.get(name) ?? uses.set(name, { name, offered: 0, used: 0, mentioned: 0 }).get(name)!;
  for (const way of WAYS) {
    for (const [list, count] of present(counts[way]))
      for (const name of namesIn(index, list)) useOf(name)[way] += count;
  }

  // A skill that no session ever saw is worth knowing of too.
  const catalogs = [...index.catalogs].flatMap(([word, row]) =>
    repo === undefined || index.name(word) === repo ? [index.record(row)] : [],
  );
  for (const catalog of catalogs) for (const name of listOf(catalog['skills_available'])) useOf(textOf(name));
  const tables = [
    ...catalogs.map((catalog) => catalog['skill_levels']),
    ...[...levels].map((id) => index.words.values[id]),
  ];
  for (const [name, level] of tables.flatMap((table) => Object.entries(fieldsOf(table)))) {
    if (uses.has(name)) useOf(name).level = textOf(level);
  }
  return { sessions, uses: [...uses.values()].sort((a, b) => b.used - a.used || (a.name < b.name ? -1 : 1)) };
}

function countSessions(
  index: EventIndex,
  runs: Uint32Array,
): { sessions: number; counts: ListCounts; levels: Set<number> } {
  const { offered, used, mentioned, levels: levelsOf, session } = index.runs.columns;
  const unions: number[][] = [];
  const unionOf = (a: number, b: number): number =>
    a === b || a === 0 || b === 0
      ? a || b
      : ((unions[a] ??= [])[b] ??= index.words.idOf([...namesIn(index, a, b)].sort()));

  // A hash table of four numbers to a slot: the session, and its three lists. A Map would box every key.
  const room = 2 ** Math.ceil(Math.log2(1.25 * runs.length + 1));
  const slots = new Float64Array(4 * room);
  const levels = new Set<number>();
  for (let at = 0; at < runs.length; at++) {
    const run = runs[at]!;
    const id = session[run]!;
    if (id === 0) continue;
    let slot = (Math.imul(id, SCATTER) << 2) & (slots.length - 1);
    while (slots[slot] !== 0 && slots[slot] !== id) slot = (slot + 4) & (slots.length - 1);
    slots[slot] = id;
    slots[slot + 1] = unionOf(slots[slot + 1]! | 0, offered[run]!);
    slots[slot + 2] = unionOf(slots[slot + 2]! | 0, used[run]!);
    slots[slot + 3] = unionOf(slots[slot + 3]! | 0, mentioned[run]!);
    if (levelsOf[run]) levels.add(levelsOf[run]);
  }

  const counts: ListCounts = { offered: [], used: [], mentioned: [] };
  const count = (lists: number[], list: number): void => void (lists[list] = (lists[list] ?? 0) + 1);
  let sessions = 0;
  for (let slot = 0; slot < slots.length; slot += 4) {
    if (slots[slot] === 0) continue;
    sessions++;
    // What was used was on offer, even where the agent did not list it.
    count(counts.offered, unionOf(slots[slot + 1]! | 0, slots[slot + 2]! | 0));
    count(counts.used, slots[slot + 2]! | 0);
    count(counts.mentioned, slots[slot + 3]! | 0);
  }
  return { sessions, counts, levels };
}

function namesIn({ words }: EventIndex, ...lists: number[]): Set<string> {
  return new Set(lists.flatMap((list) => listOf(words.values[list]).map(textOf)));
}
