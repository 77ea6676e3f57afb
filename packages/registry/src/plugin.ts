import type { Backend } from '@org/agents';
import type { Setting } from '@org/config';
import type { LabelDefinition } from '@org/github';
import type { AgentRun, CommandRun, Decision, Pass, Wait } from './decision.ts';
import type { FactSchemas, FactsOf } from './facts.ts';
import type { CheckPoint, Issue } from './issue.ts';
import type { RunReader, Survey } from './observations.ts';
import type { Plan, WorkflowEvent } from './plan.ts';
import type { Configured, Listed, PullRule, Sweep } from './repository-rules.ts';

type Eventually<T> = T | Promise<T>;

/** What rules select stages by. */
export interface Traits {
  /** Work has begun: a merge or a close ends the issue. */
  readonly delivering?: boolean;
  readonly needsPull?: boolean;
  /** The stage builds on a review, and is left if that stops applying. */
  readonly needsApproval?: boolean;
  /** Comments on the issue and its pull request are feedback on the work, not new requirements. */
  readonly takesFeedback?: boolean;
  /** Its pull request may be rebased when the base moves. */
  readonly followsBase?: boolean;
  /** Where a commit that is too large is decided on. */
  readonly adjudicates?: boolean;
  /** Closed in this stage, an issue may still have something to tidy up, so it gets a pass. */
  readonly mayOwe?: boolean;
  /** People start an issue here, by the label, and its comments are a conversation and not new requirements. */
  readonly converses?: boolean;
  readonly terminal?: boolean;
  /** These four are worked out from `insert`, the label and `terminal`. */
  readonly inserted?: boolean;
  readonly unlabelled?: boolean;
  readonly labelled?: boolean;
  readonly unended?: boolean;
}

export type ParkEnding = 'reply' | 'continue';

export interface Park {
  /** What happened, as the notice's opening sentence. */
  readonly summary?: string;
  /** What to do, where the ways the park ends do not say it all. */
  readonly remedy?: string;
  /** A relabel ends any park, and so does a command declared for it. */
  readonly endsOn: ParkEnding | readonly ParkEnding[];
  /** Tells the stage whom a reply is for. */
  readonly replyTo?: 'developer' | 'reviewer' | 'decomposer';
  /** Keeps the checkout from being rebased before the park's answer has been acted on, even with no pull request. */
  readonly freezesBase?: boolean;
  /** Mentions nobody, since it needs nobody. */
  readonly quiet?: boolean;
  /** Stands in front of a run, and not after one. When it ends, the stage is asked as if it had never been. */
  readonly beforeRun?: boolean;
  /** How often the step is tried again quietly, with growing delays. */
  readonly retries?: number;
  /** What the notice says in place of "Work resumes by itself", where `heals` wants more than a repair. */
  readonly byItself?: string;
  /** Ends the park once its cause is gone. */
  readonly heals?: (issue: Issue) => Eventually<boolean>;
}

type Handlers<Own, Result> = Readonly<Record<string, (issue: Issue<Own>, run: Result) => Eventually<Plan>>>;

/** What stages and guards have in common. */
export interface Decider<Own = unknown> {
  readonly name: string;
  /** The stages that its plans may go to, besides the next in line. */
  readonly transitions?: readonly string[];
  readonly parks?: Readonly<Record<string, Park>>;
  readonly results?: Handlers<Own, AgentRun>;
  readonly commandResults?: Handlers<Own, CommandRun>;
}

export interface Stage<Own = unknown> extends Decider<Own> {
  /** Defaults to `workflow:<name>`. `null` makes this the stage of issues with no workflow label. */
  readonly label?: string | null;
  readonly color?: string;
  readonly description?: string;
  /** Where `advance()` leads. */
  readonly next?: string;
  /** Puts the stage between two neighbours. It takes on the traits of the later one. */
  readonly insert?: { readonly after: string; readonly before: string };
  readonly traits?: Traits;
  readonly state?: FactSchemas;
  /** For the stage of unlabelled issues: whether it wants one, as far as a listing shows. It is asked about no others. */
  readonly admits?: (issue: Listed) => boolean;
  /** The park to take if git cannot read the checkout, in place of `unreadable_worktree`. */
  readonly ifUnreadable?: string;
  readonly decide: (issue: Issue<Own>) => Eventually<Decision>;
}

/** A rule that runs before the stage, and may abstain. */
export interface Guard extends Decider {
  /** Lower runs first. */
  readonly priority: number;
  readonly appliesTo: keyof Traits;
  /** Runs even while the issue is closed, parked or has a run's result waiting. */
  readonly overrides?: boolean;
  readonly decide: (issue: Issue) => Eventually<Decision | undefined>;
}

export interface Check {
  readonly on: CheckPoint;
  /** `undefined` passes. */
  readonly decide: (issue: Issue) => Eventually<Wait | Plan | Pass | undefined>;
}

/** `/orchestrator <word> <argument>`, which ends the parks that it names. */
export interface Command {
  readonly word: string;
  /** An argument that works, for the line that people copy. */
  readonly example: string;
  readonly park: string | readonly string[];
  /** A string refuses the command, and says why. */
  readonly run: (issue: Issue, argument: string) => Plan | string;
}

export function parksEndedBy({ park }: Command): string[] {
  return [park].flat();
}

export type EventRecord = WorkflowEvent & { readonly ts: string; readonly repo: string; readonly issue: number };

export interface SinkContext extends Configured {
  /** The issue's title, redacted, if it has been read. */
  readonly title?: string;
  /** The issue's page, or the repository's for an event about no issue. */
  readonly url: string;
}

/** A sink that fails is logged, and changes no decision. */
export type Sink = (record: EventRecord, context: SinkContext) => Eventually<void>;

export interface Plugin {
  readonly name: string;
  readonly stages?: readonly Stage[];
  readonly guards?: readonly Guard[];
  readonly checks?: readonly Check[];
  readonly commands?: readonly Command[];
  readonly parks?: Readonly<Record<string, Park>>;
  readonly state?: FactSchemas;
  readonly settings?: readonly Setting[];
  readonly backends?: readonly Backend[];
  readonly sinks?: readonly Sink[];
  readonly surveys?: readonly Survey[];
  readonly runReaders?: readonly RunReader[];
  readonly pullRules?: readonly PullRule[];
  readonly sweeps?: readonly Sweep[];
  /** Labels to create besides those of its stages. */
  readonly labels?: readonly LabelDefinition[];
}

export function definePlugin(plugin: Plugin): Plugin {
  return plugin;
}

/** Types `issue.state` by the stage's `state`, which the engine checks before the stage is asked anything. */
export function defineStage<Schemas extends FactSchemas = Record<never, never>>(
  stage: Stage<FactsOf<Schemas>> & { readonly state?: Schemas },
): Stage {
  return stage as Stage;
}
