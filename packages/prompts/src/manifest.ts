import * as v from 'valibot';

const MAX_CHILDREN = 10;
const WRONG = 'is missing or wrong';

export const prose = v.fallback(v.string(), '');

export function filled(what: string): v.GenericSchema<unknown, string> {
  return v.pipe(v.string(`${what} is missing`), v.trim(), v.nonEmpty(`${what} is empty`));
}

export const sliceFields = {
  title: filled("a child's title"),
  body: filled("a child's body"),
  depends_on: v.nullish(
    v.array(v.pipe(v.number('`depends_on` holds no indexes'), v.integer(), v.minValue(0)), '`depends_on` is no list'),
    [],
  ),
};

/** One child of a split. */
export interface Slice {
  readonly title: string;
  readonly body: string;
  /** Indexes of its siblings. */
  readonly depends_on: number[];
  readonly estimated_added_lines?: number;
}

export function slicesOf<T extends Slice>(slice: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, T[]> {
  const count = `a split has 1 to ${MAX_CHILDREN} children`;
  return v.pipe(
    v.array(slice, count),
    v.minLength(1, count),
    v.maxLength(MAX_CHILDREN, count),
    v.check((slices) => canAllStart(slices), 'a child depends on itself, on a cycle or on no sibling'),
  );
}

function canAllStart(slices: readonly Slice[]): boolean {
  const done = new Set<number>();
  for (let round = 0; round < slices.length; round++) {
    for (const [index, { depends_on: after }] of slices.entries())
      if (after.every((other) => done.has(other))) done.add(index);
  }
  return done.size === slices.length;
}

/** The JSON in a message's one closing block with this tag. It is `undefined` if there is no such block. */
export function readManifest<T>(
  message: string,
  tag: string,
  schema: v.GenericSchema<unknown, T>,
): { readonly manifest: T } | { readonly problem: string } | undefined {
  const lines = message
    .trimEnd()
    .split('\n')
    .map((line) => line.trim());
  const opening = lines.indexOf(`\`\`\`${tag}`);
  if (opening === -1) return undefined;
  if (lines.includes(`\`\`\`${tag}`, opening + 1)) return { problem: 'there is more than one' };
  if (lines.indexOf('```', opening) !== lines.length - 1) return { problem: 'it is not closed, or text follows it' };

  const json = v.pipe(v.string(), v.parseJson(undefined, 'it is not valid JSON'), schema);
  const result = v.safeParse(json, lines.slice(opening + 1, -1).join('\n'), { message: WRONG });
  if (result.success) return { manifest: result.output };
  // An issue has its whole path only once the parse is over.
  const [issue] = result.issues;
  return { problem: issue.message === WRONG ? `\`${v.getDotPath(issue) ?? 'it'}\` ${WRONG}` : issue.message };
}
