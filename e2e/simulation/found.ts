import type { Scenario } from './scenario.ts';

/** Scenarios that broke a property of some earlier engine, each named for what must hold. */
export const FOUND: Record<string, Scenario> = {
  'a child that its parent no longer waits for says so': {
    start: 'stranger’s template',
    settings: [],
    steps: [
      { writes: 0, ms: 0, what: 'do as told', pick: 0 },
      { writes: 2, ms: 0, what: 'comment', pick: 0 },
    ],
    rounds: 0,
    moods: ['too much'],
    latencies: [1],
  },
  'a merge ends a held issue under whatever label a person gave it': {
    start: 'issue',
    settings: [],
    steps: [
      { writes: 5, ms: 9000, what: 'kill before a write', pick: 0 },
      { writes: 0, ms: 0, what: 'stop', pick: 0 },
      { writes: 4, ms: 0, what: 'comment on the pull request', pick: 0 },
      { writes: 7, ms: 9000, what: 'answer 502 after writing', pick: 0 },
      { writes: 9, ms: 0, what: 'pause', pick: 0 },
      { writes: 2, ms: 2000, what: 'relabel documenting', pick: 0 },
      { writes: 0, ms: 0, what: 'merge', pick: 0 },
    ],
    rounds: 0,
    moods: ['well', 'well', 'well', 'too much', 'well', 'too much'],
    latencies: [1],
  },
  'a docs pass carries no fix that was left in the checkout': {
    start: 'issue',
    settings: ['DECOMPOSE=off'],
    rounds: 0,
    latencies: [1],
    moods: ['well', 'well', 'well', 'timeout'],
    steps: [
      { writes: 60, ms: 0, what: 'request changes', pick: 0 },
      { writes: 60, ms: 0, what: 'relabel documenting', pick: 0 },
    ],
  },
  "a developer that starts over drops no commit of a person's that lies under ours": {
    start: 'issue',
    settings: ['DECOMPOSE=off'],
    rounds: 0,
    latencies: [1],
    moods: ['well', 'otherwise', 'otherwise', 'well', 'otherwise', 'starts over'],
    steps: [{ writes: 12, ms: 9000, what: 'push to the branch', pick: 0 }],
  },
  'a cancellation goes on without a commit that went with the disk': {
    start: 'issue',
    settings: [],
    steps: [
      { writes: 1, ms: 0, what: 'edit the issue', pick: 0 },
      { writes: 9, ms: 0, what: 'do as told', pick: 0 },
      { writes: 2, ms: 0, what: 'comment on a line', pick: 0 },
      { writes: 4, ms: 9000, what: 'close', pick: 0 },
      { writes: 1, ms: 0, what: 'lose the disk', pick: 0 },
    ],
    rounds: 0,
    moods: ['well', 'otherwise', 'too much'],
    latencies: [1],
  },
  'a relabel past the verify gate earns no ping': {
    start: 'issue',
    settings: ['DECOMPOSE=off', 'VERIFY_COMMANDS=make'],
    rounds: 0,
    latencies: [1],
    moods: [],
    steps: [
      { writes: 0, ms: 0, what: 'fail a command', pick: 0 },
      { writes: 16, ms: 300, what: 'relabel documenting', pick: 0 },
    ],
  },
  "a comment on a plan's pull request sends no oversized docs commit round in circles": {
    start: 'discussion',
    settings: [],
    steps: [
      { writes: 2, ms: 2000, what: 'push too much to the branch', pick: 0 },
      { writes: 0, ms: 0, what: 'comment on the pull request', pick: 0 },
      { writes: 0, ms: 0, what: 'relabel documenting', pick: 0 },
    ],
    rounds: 0,
    moods: ['well', 'otherwise', 'too much'],
    latencies: [1],
  },
  'a ping that a kill held up gives way to feedback': {
    start: 'issue',
    settings: ['DECOMPOSE=off', 'GITHUB_PACING=off', 'SQUASH_ON_APPROVAL=off'],
    steps: [
      { writes: 0, ms: 9000, what: 'lag reads badly', pick: 0 },
      { writes: 10, ms: 0, what: 'lose the disk', pick: 0 },
      { writes: 1, ms: 0, what: 'answer nothing for long', pick: 0 },
      { writes: 2, ms: 9000, what: 'answer 502 after writing', pick: 0 },
      { writes: 9, ms: 0, what: 'comment on the pull request', pick: 0 },
      { writes: 2, ms: 0, what: 'kill after a write', pick: 0 },
      { writes: 0, ms: 2000, what: 'do as told', pick: 0 },
    ],
    rounds: 0,
    moods: ['well', 'logged out'],
    latencies: [1],
  },
};
