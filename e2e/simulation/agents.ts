import type { AgentExit, Invocation } from '@org/agents';
import type { Launch } from '@org/processes';
import { changedPaths, type Files } from './git/graph.ts';
import type { ModelWorktree } from './git/worktree.ts';
import type { Mood } from './scenario.ts';
import { perform } from './tasks.ts';
import type { World } from './world.ts';

const WORK_MS = 12_000;
const USAGE = {
  tokens: { input: 100, output: 20, cached: 0, cacheRead: 0, cacheWrite: 0 },
  cumulative: false,
  models: [],
  costUsd: 0.5,
};

export interface Run {
  readonly tag: string;
  readonly issue: number;
  readonly role: string;
  readonly stage: string;
  readonly prompt: string;
  readonly mood: Mood;
  readonly startedAt: number;
  readonly worktree: ModelWorktree;
  /** The commit that it began on. */
  readonly head: string;
  /** The files that it changed, committed or not. */
  readonly wrote: string[];
  endedAt?: number;
  /** Whether it took its prompt in, and ended with a daemon there to see that. */
  isHeard?: boolean;
  /** Its final message, if a daemon was there to get it. */
  answer?: string;
}

/** The agents' and the commands' processes. An agent outlives a killed daemon until it is reaped. */
export class Agents {
  readonly runs: Run[] = [];
  /** The verify commands that passed. */
  readonly verified: { head?: string; at: number }[] = [];
  moods: Mood[];
  failsCommand = false;

  constructor(private readonly world: World) {
    this.moods = [...world.scenario.moods];
  }

  run({ prompt, resumeId }: Invocation, { tag, cwd, env, signal }: Launch): Promise<AgentExit> {
    const { world } = this;
    const { clock } = world;
    const worktree = world.clone.worktrees.get(cwd)!;
    const run: Run = {
      tag,
      issue: Number(env['ORCHESTRATOR_ISSUE']),
      role: env['ORCHESTRATOR_AGENT_ROLE']!,
      stage: env['ORCHESTRATOR_STAGE']!,
      prompt,
      mood: this.moods.shift() ?? 'well',
      startedAt: Date.now(),
      worktree,
      head: worktree.tip!,
      wrote: [],
    };
    world.emit('run', run);
    this.runs.push(run);
    const sessionId = resumeId ?? `session-${this.runs.length}`;

    const { life } = clock;
    const isCutShort = (): boolean => run.endedAt !== undefined || signal.aborted;
    const work = async (): Promise<AgentExit> => {
      const refusal = refusalOf(run.mood, resumeId);
      if (refusal) return { exitCode: 1, stderr: '', failure: refusal };
      if (run.mood === 'no start') return { exitCode: 1, stderr: 'It cannot start.' };
      await clock.sleep(WORK_MS);
      const files = (): Files => ({ ...world.graph.read(worktree.tip!).files, ...worktree.loose });
      const before = isCutShort() ? undefined : files();
      const message = before && perform(run, world);
      if (before) run.wrote.push(...changedPaths(before, files()));
      if (!isCutShort()) await clock.sleep(WORK_MS);
      const exit = { stderr: '', sessionId, usage: USAGE };
      if (isCutShort()) return { ...exit, exitCode: 143, stoppedBy: 'shutdown' };
      run.isHeard = life === clock.life;
      if (run.mood === 'unfinished') return { ...exit, exitCode: 0, failure: { class: 'unfinished', message: 'Cut' } };
      if (run.mood === 'timeout') return { ...exit, exitCode: 143, stoppedBy: 'timeout' };
      if (run.mood === 'crash') return { ...exit, exitCode: 1 };
      if (run.isHeard) run.answer = message;
      return { ...exit, exitCode: 0, message };
    };
    return clock.forDaemon(() => work().finally(() => (run.endedAt ??= Date.now())));
  }

  runCommand({ cwd }: Launch): Promise<{ exitCode: number; output: string }> {
    const exitCode = this.failsCommand ? 1 : 0;
    this.failsCommand = false;
    if (exitCode === 0) this.verified.push({ head: this.world.clone.worktrees.get(cwd)?.tip, at: Date.now() });
    return this.world.clock.forDaemon(() => ({ exitCode, output: 'one test ran' }), 3000);
  }

  reap(tag: string): Promise<void> {
    return this.world.clock.forDaemon(() => {
      for (const run of this.runs.filter((one) => one.tag === tag)) run.endedAt ??= Date.now();
    });
  }
}

function refusalOf(mood: Mood, resumeId: string | undefined): AgentExit['failure'] {
  if (mood === 'logged out') return { class: 'auth', message: 'Log in again' };
  if (mood === 'overloaded') return { class: 'transient', message: 'Overloaded' };
  if (mood === 'usage limit') return { class: 'usage_limit', message: 'Limit reached', resetsAt: Date.now() + 60_000 };
  return mood === 'session lost' && resumeId ? { class: 'lost_session', message: 'No such session' } : undefined;
}
