import fc from 'fast-check';

const one = fc.constantFrom;
const weighted = <T extends string>(weights: Record<T, number>): fc.Arbitrary<T> =>
  fc.oneof(
    ...Object.entries<number>(weights).map(([value, weight]) => ({ weight, arbitrary: fc.constant(value as T) })),
  );

/** What people do. `people.ts` says how. */
const deed = weighted({
  'do as told': 20,
  comment: 8,
  'comment on the pull request': 4,
  'comment on a line': 1,
  'comment as a stranger': 2,
  'approve as a stranger': 1,
  'edit the issue': 4,
  'edit a comment': 2,
  'delete a comment': 1,
  'request changes': 2,
  approve: 1,
  'say continue': 2,
  'relabel decomposing': 1,
  'relabel implementing': 1,
  'relabel validating': 1,
  'relabel fixing': 1,
  'relabel documenting': 2,
  'relabel in_review': 1,
  'relabel question': 1,
  'remove the label': 1,
  pause: 4,
  unpause: 4,
  close: 2,
  reopen: 3,
  'close the pull request': 1,
  'reopen the pull request': 1,
  merge: 2,
  'push to the branch': 6,
  'push too much to the branch': 1,
  'take a commit off the branch': 1,
  'push to the base': 3,
  'push a conflict to the base': 3,
  'file another': 1,
});

/** What goes wrong. `faults.ts` says how. */
const fault = weighted({
  kill: 6,
  'kill before a write': 2,
  'kill after a write': 4,
  stop: 2,
  'lose the disk': 1,
  'lose an answer': 5,
  'lose a request': 2,
  'answer nothing for long': 2,
  'fail a read': 2,
  'answer 502 after writing': 2,
  'write late': 2,
  'lag reads': 4,
  'lag reads badly': 1,
  'limit the rate': 2,
  'go offline': 1,
  'refuse a push': 1,
  'fail CI': 2,
  'fail a command': 1,
});

/** How a run goes. What that means depends on the agent's task, and `agents.ts` says. */
const mood = weighted({
  well: 30,
  otherwise: 12,
  'too much': 6,
  'a question': 2,
  'nothing to say': 1,
  'no marker': 1,
  untidy: 2,
  rewrites: 1,
  'starts over': 2,
  timeout: 2,
  crash: 1,
  'no start': 1,
  unfinished: 1,
  'logged out': 1,
  overloaded: 1,
  'usage limit': 1,
  'session lost': 1,
});

const step = fc.record(
  {
    /** It comes after this many more writes of the daemon's, or once the daemon is quiet, */
    writes: fc.noBias(fc.nat(12)),
    /** and then after this long. */
    ms: one(0, 5, 40, 300, 2000, 9000),
    what: fc.oneof({ weight: 3, arbitrary: deed }, { weight: 2, arbitrary: fault }),
    /** Picks among the issues. */
    pick: fc.nat(3),
  },
  { noNullPrototype: true },
);

export const scenarios = fc.record(
  {
    start: weighted({ issue: 14, question: 1, discussion: 2, 'stranger’s issue': 1, 'stranger’s template': 2 }),
    settings: fc.subarray([
      'DECOMPOSE=off',
      'BASE_SYNC=needed',
      'VERIFY_COMMANDS=make',
      'GITHUB_PACING=off',
      'SQUASH_ON_APPROVAL=off',
      'MAX_AGENT_RUNS_PER_ISSUE=8',
      'MAX_PARALLEL_ISSUES_PER_REPO=3',
      'MAX_COST_PER_ISSUE_USD=5',
    ]),
    steps: fc.array(step, { maxLength: 24, size: 'max' }),
    /** How often, once faults have stopped and all is at rest, people do what they are told. */
    rounds: one(0, 0, 1, 3),
    moods: fc.array(mood, { maxLength: 20, size: 'max' }),
    /** Of requests and git commands, in turn. They decide which of two things at once comes first. */
    latencies: fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1, maxLength: 7 }),
  },
  { noNullPrototype: true },
);

type ValueOf<A> = A extends fc.Arbitrary<infer T> ? T : never;
export type Scenario = ValueOf<typeof scenarios>;
export type Deed = ValueOf<typeof deed>;
export type Fault = ValueOf<typeof fault>;
export type Mood = ValueOf<typeof mood>;
