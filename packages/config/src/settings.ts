import * as v from 'valibot';
import type { Setting } from './setting.ts';

export type Variables = Readonly<Record<string, string | undefined>>;

/** Something that stops the start, with its remedy. */
export interface Problem {
  readonly what: string;
  readonly fix: string;
}

type Parsed<T> = { readonly value: T } | { readonly problem: Problem };

const MAX_SHOWN = 80;

/** Typed access to a set of variables. Check `problems` first: `get` treats a bad value as a bug. */
export class Settings {
  readonly #parsed = new Map<Setting, Parsed<unknown>>();

  constructor(readonly variables: Variables) {}

  problems(declared: Iterable<Setting>): Problem[] {
    return [...declared].flatMap((one) => {
      const parsed = this.#parse(one);
      if ('problem' in parsed) return [parsed.problem];
      const { name, needs } = one;
      const isAlone = needs !== undefined && this.variables[name]?.trim() && !this.variables[needs]?.trim();
      return isAlone ? [{ what: `${name} is set, and ${needs} is not.`, fix: 'Set both, or neither.' }] : [];
    });
  }

  get<T>(wanted: Setting<T>): T {
    const parsed = this.#parse(wanted);
    if ('problem' in parsed) throw new Error(`${parsed.problem.what} ${parsed.problem.fix}`);
    return parsed.value;
  }

  /** The value, or `undefined` if it is bad, so that checks which build on it can be skipped. */
  ifValid<T>(wanted: Setting<T>): T | undefined {
    const parsed = this.#parse(wanted);
    return 'value' in parsed ? parsed.value : undefined;
  }

  #parse<T>(wanted: Setting<T>): Parsed<T> {
    const parsed = this.#parsed.get(wanted) ?? parse(wanted, this.variables[wanted.name]?.trim());
    this.#parsed.set(wanted, parsed);
    return parsed as Parsed<T>;
  }
}

function parse<T>(wanted: Setting<T>, given: string | undefined): Parsed<T> {
  const text = given === undefined || (given === '' && !wanted.keepsBlank) ? wanted.fallback : given;
  const result = v.safeParse(wanted.schema, text, { message: '' });
  if (result.success) return { value: result.output };

  const cause = result.issues[0].message;
  // A URL may carry a password, and this message goes to logs.
  const safe = text.replaceAll(/\/\/\S*@/g, '//***@');
  const shown = JSON.stringify(safe.length > MAX_SHOWN ? `${safe.slice(0, MAX_SHOWN)}…` : safe);
  const what = text === '' ? `${wanted.name} is not set.` : `${wanted.name} is ${shown}${cause && `: ${cause}`}.`;
  return {
    problem: {
      what: wanted.secret && text ? `${wanted.name} is not valid.` : what,
      fix: `Set it to ${wanted.expects}.`,
    },
  };
}
