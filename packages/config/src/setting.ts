import * as v from 'valibot';

/** One environment variable: how it is parsed, and what the settings page says about it. */
export interface Setting<T = unknown> {
  readonly name: string;
  readonly meaning: string;
  /** Completes the sentence "Set it to …", which is the fix offered for a bad value. */
  readonly expects: string;
  /** The text used when the variable is unset or blank. */
  readonly fallback: string;
  /** Describes a default that is worked out at start-up. */
  readonly shownDefault?: string;
  /** Whether a blank value is a choice of its own, and so does not select the fallback. */
  readonly keepsBlank?: boolean;
  /** Another variable that must be set whenever this one is. */
  readonly needs?: string;
  /** Its value is redacted wherever it turns up, and is left out of complaints about it. */
  readonly secret?: boolean;
  readonly schema: v.GenericSchema<string, T>;
}

const YES = ['1', 'true', 'on', 'yes'];
const NO = ['0', 'false', 'off', 'no'];

/** Timers overflow past 2^31 milliseconds. */
const MAX_SECONDS = 2_000_000;

const decimal = v.pipe(v.string(), v.regex(/^(\d+\.?\d*|\.\d+)$/), v.transform(Number));

/** Builds a schema from a parser that throws an `Error` saying what is wrong. */
export function parsedBy<T>(parse: (text: string) => T): v.GenericSchema<string, T> {
  return v.pipe(
    v.string(),
    v.rawTransform(({ dataset, addIssue, NEVER }) => {
      try {
        return parse(dataset.value);
      } catch (error) {
        addIssue({ message: error instanceof Error ? error.message : String(error) });
        return NEVER;
      }
    }),
  );
}

function words(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

export const setting = {
  text(name: string, fallback: string, meaning: string): Setting<string> {
    return { name, fallback, meaning, expects: 'any text', schema: v.string() };
  },

  flag(name: string, fallback: 'on' | 'off', meaning: string): Setting<boolean> {
    const schema = v.pipe(
      v.string(),
      v.toLowerCase(),
      v.picklist([...YES, ...NO]),
      v.transform((word) => YES.includes(word)),
    );
    return { name, fallback, meaning, schema, expects: 'on or off' };
  },

  count(name: string, fallback: number, meaning: string, least = 0): Setting<number> {
    const schema = v.pipe(decimal, v.safeInteger(), v.minValue(least));
    return { name, fallback: String(fallback), meaning, schema, expects: `a whole number, ${least} or more` };
  },

  seconds(name: string, fallback: number, meaning: string, least = 0): Setting<number> {
    const schema = v.pipe(decimal, v.minValue(least), v.maxValue(MAX_SECONDS));
    const expects = `a number of seconds from ${least} to ${MAX_SECONDS}`;
    return { name, fallback: String(fallback), meaning, schema, expects };
  },

  dollars(name: string, fallback: number, meaning: string): Setting<number> {
    const amount = v.pipe(
      v.string(),
      v.transform((text) => text.replace(/^\$/, '')),
      decimal,
    );
    return {
      name,
      fallback: String(fallback),
      meaning,
      schema: amount,
      expects: 'an amount of dollars, such as 12.50',
    };
  },

  choice<const Word extends string>(
    name: string,
    choices: readonly Word[],
    fallback: NoInfer<Word>,
    meaning: string,
  ): Setting<Word> {
    const schema = v.pipe(v.string(), v.toLowerCase(), v.picklist(choices));
    return { name, fallback, meaning, schema, expects: `one of ${choices.join(', ')}` };
  },

  list(name: string, meaning: string, item: RegExp, expects: string): Setting<string[]> {
    const schema = v.pipe(v.string(), v.transform(words), v.array(v.pipe(v.string(), v.regex(item))));
    return { name, fallback: '', meaning, schema, expects };
  },

  /** Makes a setting `undefined` when unset, for a default that depends on other things. */
  optional<T>(inner: Setting<T>, shownDefault: string): Setting<T | undefined> {
    const schema = v.lazy((text): v.GenericSchema<string, T | undefined> =>
      text === '' ? parsedBy(() => undefined) : inner.schema,
    );
    return { ...inner, fallback: '', shownDefault, schema };
  },
};
