import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import * as v from 'valibot';

export const commitId = v.pipe(v.string(), v.regex(/^([\da-f]{40}|[\da-f]{64})$/, 'That is not a commit id.'));

export function text(what: string, longest: number): v.GenericSchema<string> {
  return v.pipe(v.string(), v.maxLength(longest, `${what} can have at most ${longest} characters.`));
}

export function filled(what: string, longest: number): v.GenericSchema<string> {
  return v.pipe(
    text(what, longest),
    v.check((given) => given.trim() !== '', `${what} is empty.`),
  );
}

export function checked<T>(schema: v.GenericSchema<unknown, T>, given: unknown): T {
  const result = v.safeParse(schema, given);
  if (result.success) return result.output;
  throw new HTTPException(400, { message: result.issues[0].message });
}

export async function bodyOf<T>(c: Context, schema: v.GenericSchema<unknown, T>): Promise<T> {
  return checked(v.pipe(v.string(), v.parseJson(), schema), await c.req.text());
}

export function numberIn(c: Context): number {
  return Number(c.req.param('number'));
}
