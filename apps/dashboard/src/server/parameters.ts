import { HTTPException } from 'hono/http-exception';
import * as v from 'valibot';

const LONGEST = 200;
const DAY = 86_400;

const text = v.pipe(v.string(), v.maxLength(LONGEST, `has more than ${LONGEST} characters`));

function whole(least: number, most = 2 ** 32): v.GenericSchema<string, number> {
  const expected = `is not a whole number from ${least} to ${most}`;
  return v.pipe(
    v.string(),
    v.regex(/^-?\d+$/, expected),
    v.transform(Number),
    v.minValue(least, expected),
    v.maxValue(most, expected),
  );
}

const subject = { repo: text, issue: whole(1) };
const filter = { ...subject, from: whole(0), to: whole(0), stage: text };

export const SUBJECT = v.object(subject, 'is missing');
export const ANALYTICS_FILTER = v.partial(v.object({ ...filter, event: text, zone: whole(-DAY, DAY) }));
export const RUN_FILTER = v.partial(v.object({ ...filter, role: text, backend: text, text }));
export const LIVE_CURSOR = v.partial(v.object({ run: text, offset: whole(0, Number.MAX_SAFE_INTEGER) }));

export function parameters<T>(schema: v.GenericSchema<unknown, T>, query: Record<string, string>): T {
  const { success, output, issues } = v.safeParse(schema, query);
  if (success) return output;
  throw new HTTPException(400, { message: `The filter "${v.getDotPath(issues[0])}" ${issues[0].message}.` });
}
