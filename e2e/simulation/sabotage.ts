import type { Property } from './world.ts';

/** A change to the engine's source, made only in the simulation's bundle. */
export interface Sabotage {
  readonly file: string;
  readonly replace: string;
  readonly with: string;
  /** The property that should notice. */
  readonly breaks: Property;
}

/** One for each of the seven mechanisms, and then for the rules that other properties rest on. */
export const SABOTAGE: Record<string, Sabotage> = {
  // A read counts although a write with no answer may still show up.
  snapshot: {
    file: 'engine/src/snapshot/own-writes.ts',
    replace: 'settledAt > Date.now()',
    with: 'false',
    breaks: 'duplicates',
  },
  // A change of state with no answer is taken for saved.
  'guarded-commit': {
    file: 'engine/src/claimed-issue.ts',
    replace: 'throw result.cause',
    with: 'return',
    breaks: 'runs',
  },
  // An effect is repeated although its receipt is there.
  journal: {
    file: 'engine/src/journal/journal.ts',
    replace: 'if (await ensure.landed()) continue;',
    with: "if ((await ensure.landed()) && effect.kind !== 'comment') continue;",
    breaks: 'duplicates',
  },
  // A cursor passes comments that no reading has shown.
  inbox: {
    file: 'engine/src/snapshot/inbox.ts',
    replace: '[cursor]: highestId(all)',
    with: '[cursor]: highestId(all) + 3',
    breaks: 'input',
  },
  // Nothing is read again after a run, so a pause is missed.
  'job-runner': {
    file: 'engine/src/jobs/runner.ts',
    replace: 'claimed.read({ keepsGit: true })',
    with: 'undefined',
    breaks: 'runs',
  },
  // A push is not put to the plugins' checks.
  publication: {
    file: 'engine/src/publication.ts',
    replace: "await issue.check('push')",
    with: 'pass()',
    breaks: 'ready',
  },
  // A reply ends no park.
  parks: {
    file: 'engine/src/parks.ts',
    replace: "endsOn(park, 'reply') && inbox.hasNews",
    with: 'false',
    breaks: 'rest',
  },

  // A push replaces whatever the branch has.
  lease: {
    file: 'delivery/src/candidate.ts',
    replace: '!(await mayReplace(issue, remote, head))',
    with: 'false',
    breaks: 'commits',
  },
  // An approval covers any head.
  approval: {
    file: 'delivery/src/approval.ts',
    replace: '!approval.heads.includes(subject.sha)',
    with: 'false',
    breaks: 'ready',
  },
  // Every account is on the allowlist.
  allowlist: {
    file: 'engine/src/repository.ts',
    replace: 'sameName(allowed, login)',
    with: "login !== 'orchestrator-bot'",
    breaks: 'runs',
  },
};
