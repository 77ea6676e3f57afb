import type { Change } from '@org/pinned-state';
import * as v from 'valibot';
import { fact, type Patch } from './facts.ts';

/** Text, or the dotted path of a fact to put in when the comment is posted, so that the journal need not copy it. */
const part = v.union([v.string(), v.object({ fact: v.string() })]);

const effect = v.variant('kind', [
  v.object({
    kind: v.literal('comment'),
    on: v.picklist(['issue', 'pull']),
    body: v.array(part),
    /** A hidden marker that tells this comment from all others. One is made up if it is missing. */
    receipt: v.optional(v.string()),
    /** The dotted path of a fact that gets the comment's id when the plan settles. */
    saveIdAs: v.optional(v.string()),
  }),
  /** `from` is the commit that the checkout is on; a rewrite pushes another. */
  v.object({ kind: v.literal('push'), sha: fact.sha, from: v.optional(fact.sha), lease: v.optional(fact.sha) }),
  /** For a rewrite of commits that have never been pushed. */
  v.object({ kind: v.literal('move_checkout'), from: fact.sha, to: fact.sha }),
  v.object({ kind: v.literal('open_pull'), title: v.string(), body: v.string() }),
  v.object({ kind: v.literal('close'), reason: v.picklist(['completed', 'not_planned']) }),
  /** Deletes the worktree and both branches, if the ended pull request, the base or a saved ref accounts for all that is in them. */
  v.object({ kind: v.literal('discard_branch'), keptAs: v.optional(fact.ref) }),
  /** `onlyIf` is the description that may be replaced. */
  v.object({
    kind: v.literal('edit_pull'),
    title: v.optional(v.string()),
    body: v.array(part),
    onlyIf: v.optional(v.string()),
  }),
  v.object({ kind: v.literal('close_pull') }),
  /** Its number goes into `children`, and into `late_consumers` if it `consumes`. Its body ends in its receipt. */
  v.object({
    kind: v.literal('create_child'),
    index: fact.count,
    title: v.string(),
    body: v.string(),
    receipt: v.string(),
    stage: v.string(),
    since: fact.time,
    consumes: v.boolean(),
    /** It is not made if the issue has been closed more often than this. */
    closings: v.optional(fact.count),
  }),
  v.object({ kind: v.literal('link_children') }),
  /** A comment on another issue. */
  v.object({ kind: v.literal('tell'), issue: fact.id, body: v.array(part), receipt: v.string() }),
  v.object({
    kind: v.literal('save_ref'),
    ref: fact.ref,
    sha: fact.sha,
    onRemote: v.boolean(),
    ifRefused: v.optional(v.string()),
  }),
  /** Without a park for a refusal, it is tried again like any step that fails. */
  v.object({ kind: v.literal('delete_ref'), ref: fact.ref, sha: fact.sha, ifRefused: v.optional(v.string()) }),
]);

const numbers = v.optional(v.record(v.string(), v.number()));
const change = v.object({
  set: v.optional(v.record(v.string(), v.unknown())),
  unset: v.optional(v.array(v.string())),
  add: numbers,
  raise: numbers,
  merge: v.optional(v.record(v.string(), v.array(v.union([v.number(), v.string()])))),
}) as v.GenericSchema<Change>;

const event = v.looseObject({ event: v.string() });

/** The part of a plan that can be stored, and carried out later. */
export const stepsSchema = v.object({
  effects: v.array(effect),
  /** The stage to move to after the last effect. `true` is the next one in line. */
  to: v.optional(v.union([v.string(), v.literal(true)])),
  /** Due when everything has landed. */
  changes: v.array(change),
  events: v.array(event),
});

export type Part = v.InferOutput<typeof part>;
export type Effect = v.InferOutput<typeof effect>;
export type WorkflowEvent = v.InferOutput<typeof event>;
export type Steps = v.InferOutput<typeof stepsSchema>;
export type CommentOptions = Pick<Extract<Effect, { kind: 'comment' }>, 'receipt' | 'saveIdAs'>;

export interface ParkTerms {
  readonly reason: string;
  readonly detail: string;
  /** When the step is tried again unasked, on the snapshot's clock. */
  readonly until?: number;
  /** Posts no notice, because the same thing has been said elsewhere. */
  readonly silent?: boolean;
}

export interface Terms {
  /** Saved before the first effect, and kept even if the plan is dropped. */
  readonly records: readonly Change[];
  readonly park?: ParkTerms;
  /** The pull request's head that the plan speaks of. */
  readonly head?: string;
  /** The park to take if the state has no room for the plan. */
  readonly ifNoRoom?: string;
}

/** What should happen, as data. Each method returns a new plan. */
export class Plan {
  readonly kind = 'plan';

  constructor(
    readonly steps: Steps,
    readonly terms: Terms,
  ) {}

  comment(body: Part | readonly Part[], options?: CommentOptions): Plan {
    return this.effect({ kind: 'comment', on: 'issue', body: [body].flat(), ...options });
  }

  commentOnPull(body: Part | readonly Part[], options?: CommentOptions): Plan {
    return this.effect({ kind: 'comment', on: 'pull', body: [body].flat(), ...options });
  }

  effect(next: Effect): Plan {
    return this.followedBy({ effects: [next] });
  }

  /** Moves on to the next stage in line, which may be one that a plugin inserted. */
  advance(): Plan {
    return this.followedBy({ to: true });
  }

  goTo(stage: string): Plan {
    return this.followedBy({ to: stage });
  }

  /** Moves to a stage that takes what is unread as the reply to this park, before any guard's work of its own. */
  handOver(stage: string, reason: string): Plan {
    return this.change({ set: { resuming: { reason, by: 'reply', stage } } }).goTo(stage);
  }

  /** Sets facts once every effect has landed. */
  set<Own = unknown>(values: Patch<NoInfer<Own>>): Plan {
    return this.change({ set: values });
  }

  change(...changes: Change[]): Plan {
    return this.followedBy({ changes });
  }

  /** Sets facts before the first effect. They stay even if the plan is dropped. */
  record<Own = unknown>(values: Patch<NoInfer<Own>>): Plan {
    return this.#on({ records: [...this.terms.records, { set: values }] });
  }

  /** Emits an event once the plan's changes are saved. */
  emit(name: string, fields: Readonly<Record<string, unknown>> = {}): Plan {
    return this.followedBy({ events: [{ ...fields, event: name }] });
  }

  /** Calls a human, and holds the issue until the park ends. `detail` is Markdown: quote agents' text first. */
  park(reason: string, detail = '', options: Pick<ParkTerms, 'until' | 'silent'> = {}): Plan {
    return this.#on({ park: { reason, detail, ...options } });
  }

  /** Drops what is left of the plan if the pull request leaves this head, or the requirements change. */
  about(head: string): Plan {
    return this.#on({ head });
  }

  ifNoRoom(reason: string): Plan {
    return this.#on({ ifNoRoom: reason });
  }

  followedBy({ effects = [], to = this.steps.to, changes = [], events = [] }: Partial<Steps>): Plan {
    const { steps } = this;
    return new Plan(
      {
        effects: [...steps.effects, ...effects],
        to,
        changes: [...steps.changes, ...changes],
        events: [...steps.events, ...events],
      },
      this.terms,
    );
  }

  #on(terms: Partial<Terms>): Plan {
    return new Plan(this.steps, { ...this.terms, ...terms });
  }
}

export function plan(): Plan {
  return new Plan({ effects: [], changes: [], events: [] }, { records: [] });
}
