import type { Failure } from '@org/agents';
import type { Checkout } from '@org/git-worktrees';
import type { Change } from '@org/pinned-state';
import type { Patch } from './facts.ts';
import type { Plan, WorkflowEvent } from './plan.ts';

export type Decision = Wait | Plan | Job;

export interface Wait {
  readonly kind: 'wait';
  readonly why: string;
  /** When to look again unasked: at a time on the snapshot's clock, or `soon`, with growing delays. */
  readonly until?: number | 'soon';
  /** Whether `serve --once` should sit the wait out, if it is about to end. */
  readonly brief?: boolean;
  /** Only a person can move the issue, so the board puts it first. A park says so by itself. */
  readonly onPerson?: boolean;
  /** What would end the wait, as a sentence for `orchestrator explain`. */
  readonly moves?: string;
}

export function wait(why: string, until?: Wait['until']): Wait {
  return { kind: 'wait', why, until };
}

/** A check's consent. */
export interface Pass {
  readonly kind: 'pass';
  /** For the people who are told of the step. */
  readonly notes: readonly string[];
  /** Due when the step has been taken. */
  readonly changes: readonly Change[];
  /** Emitted when a push has landed. */
  readonly events: readonly WorkflowEvent[];
}

export function pass({ notes = [], changes = [], events = [] }: Partial<Pass> = {}): Pass {
  return { kind: 'pass', notes, changes, events };
}

/** Only a developer may change the checkout. Any other role that does so parks the issue. */
export type Role = 'decomposer' | 'developer' | 'reviewer';

export interface AgentTask {
  readonly role: Role;
  /** What to do. The engine puts the issue, and whatever is unread, in front of it. */
  readonly prompt: string;
  /** Starts a new session although the role has one. Reviewers always do. */
  readonly fresh?: boolean;
  /** Counts against the daily budget of attempts, unless the role has a session to carry on with. */
  readonly isAttempt?: boolean;
  /** The park to take, in place of running again, if a crash of ours cuts the run off before it has changed anything. */
  readonly ifCutOff?: string;
  /** Starts a rebase of the clean checkout onto this commit, and hands it over stopped at its first conflict. */
  readonly rebaseOnto?: string;
  /** Names a conversation of its own, apart from the role's usual one. Its state keys start with the name. */
  readonly session?: string;
  /** Runs a decomposer in the worktree, in place of a scratch checkout of the base. */
  readonly inWorktree?: boolean;
  /** The park to take if a role that may only read changes the checkout. */
  readonly ifTrespassing?: string;
  /** The handler looks at what the run did to the checkout, so the engine takes no such park. */
  readonly judgesCheckout?: boolean;
  /** Facts to save before the run starts. */
  readonly record?: Patch & Readonly<Record<string, unknown>>;
}

export interface CommandsTask {
  /** Run in order, in the worktree, until one fails. */
  readonly commands: readonly string[];
  readonly timeoutSeconds: number;
}

export type AgentJob = { readonly kind: 'agent'; readonly handler: string } & AgentTask;
export type CommandsJob = { readonly kind: 'commands'; readonly handler: string } & CommandsTask;
export type Job = AgentJob | CommandsJob;

/** `handler` names an entry of the same stage's or guard's `results` (agents) or `commandResults` (commands). */
export const job = {
  agent: (handler: string, task: AgentTask): AgentJob => ({ kind: 'agent', handler, ...task }),
  commands: (handler: string, task: CommandsTask): CommandsJob => ({ kind: 'commands', handler, ...task }),
};

interface Run {
  readonly before: Checkout;
  readonly after: Checkout;
}

export interface AgentRun extends Run {
  /** Only an `answered` run has a message to act on. */
  readonly outcome: 'answered' | 'timeout' | 'failed';
  readonly message: string;
  readonly failure?: Failure;
  readonly exitCode: number;
  /** The end of the CLI's error output. */
  readonly stderr: string;
  readonly backend: string;
  readonly sessionId?: string;
  /** The requirements that the run was given. */
  readonly requirements: string;
}

export interface CommandRun extends Run {
  readonly steps: readonly CommandStep[];
}

export interface CommandStep {
  readonly command: string;
  readonly exitCode: number;
  readonly timedOut: boolean;
  /** The end of its output. */
  readonly output: string;
}
