import type {
  Backend,
  Check,
  Command,
  Guard,
  Park,
  Plugin,
  PullRule,
  Setting,
  Stage,
  Sweep,
  Traits,
} from '@org/registry';
import { closest, distance } from 'fastest-levenshtein';
import * as v from 'valibot';

/** One schema for each field of a type, so that the compiler keeps this file level with the contract. */
type Fields<T> = Record<keyof T, v.GenericSchema>;

const text = v.string('must be text');
const name = v.pipe(text, v.nonEmpty('must not be empty'));
const callback = v.function('must be a function');
const pattern = v.instance(RegExp, 'must be a regular expression');
const number = v.number('must be a number');
const flag = v.optional(v.boolean('must be true or false'));
const schema = v.custom((given) => v.is(v.object({ '~run': callback }), given), 'must be a schema, such as fact.text');

// GitHub refuses a label beyond these limits.
const label = v.pipe(name, v.maxLength(50, 'must have at most 50 characters'));
const color = v.pipe(text, v.regex(/^[\da-f]{6}$/i, 'must be six hexadecimal digits, with no #'));
const description = v.pipe(text, v.maxLength(100, 'must have at most 100 characters'));

const notList = v.custom((given) => !Array.isArray(given), 'must be an object, not a list');
const list = (item: v.GenericSchema): v.GenericSchema => v.optional(v.array(item, 'must be a list'));
const byName = (item: v.GenericSchema): v.GenericSchema =>
  v.optional(v.pipe(notList, v.record(v.string(), item, 'must be an object')));
const oneOf = (words: readonly string[]): v.GenericSchema => v.picklist(words, `must be one of ${words.join(', ')}`);

function shape<T>(fields: Fields<T>): v.GenericSchema {
  const known = Object.keys(fields);
  const whyStray = (key: string): string => {
    const meant = closest(key, known);
    return `is not a field (${distance(key, meant) <= 2 ? `did you mean ${meant}?` : `there are ${known.join(', ')}`})`;
  };
  return v.lazy((given) => {
    const strays = Object.keys(given ?? {}).filter((key) => !known.includes(key));
    const refusals = Object.fromEntries(strays.map((key) => [key, v.never(whyStray(key))]));
    return v.pipe(
      notList,
      v.object({ ...refusals, ...fields }, ({ expected }) =>
        expected === 'Object' ? 'must be an object' : 'is missing',
      ),
    );
  });
}

const traits: Fields<Traits> = {
  delivering: flag,
  needsPull: flag,
  needsApproval: flag,
  takesFeedback: flag,
  followsBase: flag,
  adjudicates: flag,
  mayOwe: flag,
  converses: flag,
  terminal: flag,
  inserted: flag,
  unlabelled: flag,
  labelled: flag,
  unended: flag,
};

const ending = oneOf(['reply', 'continue']);
const parks = byName(
  shape<Park>({
    summary: v.optional(text),
    remedy: v.optional(text),
    endsOn: v.lazy((given) => (Array.isArray(given) ? v.array(ending) : ending)),
    replyTo: v.optional(oneOf(['developer', 'reviewer', 'decomposer'])),
    byItself: v.optional(v.string()),
    freezesBase: flag,
    quiet: flag,
    beforeRun: flag,
    retries: v.optional(number),
    heals: v.optional(callback),
  }),
);

const decider = {
  name,
  transitions: list(name),
  parks,
  results: byName(callback),
  commandResults: byName(callback),
  decide: callback,
};

const stage = shape<Stage>({
  ...decider,
  label: v.nullish(label),
  color: v.optional(color),
  description: v.optional(description),
  next: v.optional(name),
  insert: v.optional(shape<NonNullable<Stage['insert']>>({ after: name, before: name })),
  traits: v.optional(shape<Traits>(traits)),
  state: byName(schema),
  admits: v.optional(callback),
  ifUnreadable: v.optional(name),
});

const setting = shape<Setting>({
  name,
  meaning: text,
  expects: text,
  fallback: text,
  shownDefault: v.optional(text),
  keepsBlank: flag,
  secret: flag,
  needs: v.optional(name),
  schema,
});

const backend = shape<Backend>({
  name,
  inherits: pattern,
  env: byName(text),
  files: v.optional(callback),
  args: callback,
  stdin: v.optional(callback),
  reader: callback,
  loginCheck: v.optional(
    shape<NonNullable<Backend['loginCheck']>>({
      args: v.array(text, 'must be a list'),
      absent: v.optional(pattern),
      mayMiss: v.optional(callback),
      fix: text,
    }),
  ),
  steps: v.optional(callback),
  skills: v.optional(callback),
  retryNotice: v.optional(pattern),
  limitsAreErrors: flag,
});

const plugin = shape<Plugin>({
  name,
  stages: list(stage),
  guards: list(shape<Guard>({ ...decider, priority: number, appliesTo: oneOf(Object.keys(traits)), overrides: flag })),
  checks: list(shape<Check>({ on: oneOf(['push', 'ready-ping', 'pinged']), decide: callback })),
  commands: list(shape<Command>({ word: name, example: text, park: v.union([name, v.array(name)]), run: callback })),
  parks,
  state: byName(schema),
  settings: list(setting),
  backends: list(backend),
  sinks: list(callback),
  surveys: list(callback),
  runReaders: list(callback),
  pullRules: list(shape<PullRule>({ name, decide: callback })),
  sweeps: list(shape<Sweep>({ name, isDue: callback, objection: callback })),
  labels: list(shape({ name: label, color, description })),
});

/** What keeps a factory's result from being a plugin, with one sentence for each field. */
export function faultsOfShape(given: unknown): string[] {
  const { issues = [] } = v.safeParse(plugin, given);
  return issues.map(({ path = [], message }) => {
    const field = path.map(({ key }) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
    return `${field.slice(1) || "its factory's result"} ${message}`;
  });
}
