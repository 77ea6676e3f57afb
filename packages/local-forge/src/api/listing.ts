import * as v from 'valibot';
import { queryOf, type Call, type Reply } from './route.ts';

const DEFAULT_PAGE_SIZE = 30;
const GITHUB_MAX_PAGE_SIZE = 100;

type Direction = 'asc' | 'desc';

interface Dated {
  readonly id: number;
  readonly createdAt: string;
  readonly updatedAt: string;
}

const order = v.object({
  sort: v.optional(v.picklist(['created', 'updated']), 'created'),
  direction: v.optional(v.picklist(['asc', 'desc'])),
});
const since = v.object({ since: v.optional(v.pipe(v.string(), v.transform(Date.parse), v.number())) });
const state = v.object({ state: v.optional(v.picklist(['open', 'closed', 'all']), 'open') });

export function inState<T extends { state: string }>(call: Call, rows: readonly T[]): T[] {
  const wanted = queryOf(call, state).state;
  return rows.filter((row) => wanted === 'all' || row.state === wanted);
}

export function updatedSince<T extends Dated>(call: Call, rows: readonly T[]): T[] {
  const from = queryOf(call, since).since ?? 0;
  return rows.filter((row) => Date.parse(row.updatedAt) >= from);
}

/** Ties go by id, so the latest change within a second need not come first. */
export function sorted<T extends Dated>(call: Call, rows: readonly T[], byDefault: Direction): T[] {
  const { sort, direction = byDefault } = queryOf(call, order);
  const key = sort === 'created' ? 'createdAt' : 'updatedAt';
  const rising = rows.toSorted((a, b) => Date.parse(a[key]) - Date.parse(b[key]) || a.id - b.id);
  return direction === 'asc' ? rising : rising.toReversed();
}

/** With `cursors`, as in GitHub's list of issues, the next link has an opaque `after`, which overrules `page`. */
export function paged<T>(
  call: Call,
  rows: readonly T[],
  view: (row: T) => unknown,
  { cursors = false } = {},
): Reply & { body: unknown[] } {
  const expected = Math.min(positive(call, 'per_page') ?? DEFAULT_PAGE_SIZE, GITHUB_MAX_PAGE_SIZE);
  const size = Math.min(expected, call.conditions().maxPageSize);
  const page = (cursors ? pageAtCursor(call) : undefined) ?? positive(call, 'page') ?? 1;
  const last = Math.max(1, Math.ceil(rows.length / size));
  const targets = { ...(page > 1 && { prev: page - 1, first: 1 }), ...(page < last && { next: page + 1, last }) };
  const links = Object.entries(targets).map(([relation, target]) => {
    const url = new URL(call.location);
    url.searchParams.set('page', String(target));
    url.searchParams.delete('after');
    if (cursors && relation === 'next') url.searchParams.set('after', btoa(`cursor:${target}`));
    return `<${url.href}>; rel="${relation}"`;
  });
  return {
    body: rows.slice((page - 1) * size, page * size).map((row) => view(row)),
    headers: links.length > 0 ? { link: links.join(', ') } : {},
    // No client can tell that a page smaller than GitHub's is full, so its ETag has to show whether another follows.
    version: size < expected ? String(page < last) : undefined,
  };
}

/** A page wrapped in an object with the total, as the CI endpoints give it. */
export function counted<T>(call: Call, key: string, rows: readonly T[], view: (row: T) => unknown): Reply {
  const page = paged(call, rows, view);
  return { ...page, body: { total_count: rows.length, [key]: page.body } };
}

function pageAtCursor({ location }: Call): number | undefined {
  const cursor = Buffer.from(location.searchParams.get('after') ?? '', 'base64').toString();
  return Number(/^cursor:(\d+)$/.exec(cursor)?.[1]) || undefined;
}

function positive(call: Call, name: string): number | undefined {
  const value = Number(call.location.searchParams.get(name));
  return Number.isInteger(value) && value > 0 ? value : undefined;
}
