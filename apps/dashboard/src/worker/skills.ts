import type { Analytics, SkillUse } from '../answers.ts';
import { fieldsOf, listOf, textOf } from '../fields.ts';
import type { EventIndex } from './event-index.ts';

type Lists = readonly [offered: number, used: number, mentioned: number];

/** Counts by session, since a resumed one still holds the skills that its earlier runs loaded. */
export function skillsOf(index: EventIndex, runs: Uint32Array, repo: string | undefined): Analytics['skills'] {
  const { words } = index;
  const { offered, used, mentioned, levels, session } = index.runs.columns;
  const namesIn = (list: number): string[] => listOf(words.values[list]).map(textOf);

  const unions = new Map<string, number>();
  const union = (a: number, b: number): number => {
    if (a === b || a === 0 || b === 0) return a || b;
    const id = unions.get(`${a} ${b}`) ?? words.idOf([...new Set([...namesIn(a), ...namesIn(b)])].sort());
    unions.set(`${a} ${b}`, id);
    return id;
  };
  const sessions = new Map<number, Lists>();
  const levelTables = new Set<number>();
  for (const run of runs) {
    if (!session[run]) continue;
    const [a, b, c] = sessions.get(session[run]) ?? [0, 0, 0];
    sessions.set(session[run], [union(a, offered[run]!), union(b, used[run]!), union(c, mentioned[run]!)]);
    levelTables.add(levels[run]!);
  }

  // Most sessions are alike, so lists are counted first and only then taken apart.
  const counts = {
    offered: new Map<number, number>(),
    used: new Map<number, number>(),
    mentioned: new Map<number, number>(),
  };
  const count = (lists: Map<number, number>, list: number): void => void lists.set(list, (lists.get(list) ?? 0) + 1);
  for (const [a, b, c] of sessions.values()) {
    count(counts.offered, union(a, b));
    count(counts.used, b);
    count(counts.mentioned, c);
  }

  const uses = new Map<string, SkillUse>();
  const useOf = (name: string): SkillUse =>
    uses.get(name) ?? uses.set(name, { name, offered: 0, used: 0, mentioned: 0 }).get(name)!;
  for (const how of ['offered', 'used', 'mentioned'] as const) {
    for (const [list, times] of counts[how]) for (const name of new Set(namesIn(list))) useOf(name)[how] += times;
  }
  // A skill that no session ever saw is worth knowing of too.
  const catalogs = [...index.catalogs].flatMap(([word, row]) =>
    repo === undefined || index.name(word) === repo ? [index.record(row)] : [],
  );
  for (const catalog of catalogs) for (const name of listOf(catalog['skills_available'])) useOf(textOf(name));
  const tables = [
    ...catalogs.map((catalog) => catalog['skill_levels']),
    ...[...levelTables].map((id) => words.values[id]),
  ];
  for (const [name, level] of tables.flatMap((table) => Object.entries(fieldsOf(table)))) {
    if (uses.has(name)) useOf(name).level = textOf(level);
  }
  return {
    sessions: sessions.size,
    uses: [...uses.values()].sort((a, b) => b.used - a.used || (a.name < b.name ? -1 : 1)),
  };
}
