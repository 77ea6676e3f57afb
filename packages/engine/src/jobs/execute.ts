import { resolve } from 'node:path';
import { parseSpec, prepareRun, runAgent, type AgentExit, type Invocation } from '@org/agents';
import { trackedFilesOf, type Worktree } from '@org/git-worktrees';
import { childEnvironment, runShell, type Launch } from '@org/processes';
import { cut, endOf } from '@org/prompts';
import type { CommandStep } from '@org/registry';
import { read, type Mount } from '@org/sandbox';
import { messageOf } from '@org/telemetry';
import which from 'which';
import type { ClaimedIssue } from '../claimed-issue.ts';
import type { RepositorySetup } from '../repository.ts';
import { AGENT_IDLE_TIMEOUT, executableSetting, PASS_ENV } from '../settings.ts';
import type { AgentRequest, CommandsRequest, Request } from './spool.ts';

const STDERR_TAIL = 1024;
const OUTPUT_TAIL = 4096;
/** A message that is cut has lost its closing markers, so it can only ever park. */
const LONGEST_MESSAGE = 1_000_000;

export type Program = Pick<Invocation, 'backend' | 'executable' | 'args' | 'onEvent'>;

/** The program that an agent spec stands for, or one line that says why there is none. */
export function programOf(
  { registry, settings }: Pick<RepositorySetup, 'registry' | 'settings'>,
  spec: string,
): Program | { readonly what: string; readonly fix: string } {
  const { backend: name, args } = parseSpec(spec);
  const backend = registry.backends.get(name);
  if (!backend) {
    return {
      what: `"${name}" is not an agent backend.`,
      fix: `Use one of ${[...registry.backends.keys()].join(', ')}.`,
    };
  }
  const declared = executableSetting(name);
  const wanted = settings.get(declared);
  const executable = which.sync(wanted, { nothrow: true, path: settings.variables['PATH'] });
  if (executable) return { backend, executable: resolve(executable), args };
  return {
    what: `The agent executable "${wanted}" was not found.`,
    fix: `Install it, or set ${declared.name} to its path.`,
  };
}

/** Throws if the backend, which may be a plugin's, cannot start this run. */
export function rehearse(claimed: ClaimedIssue, request: AgentRequest, program: Program, workspace: Worktree): void {
  const launch = launchOf(claimed, request, workspace, program.backend.inherits);
  program.backend.files?.(launch.env);
  prepareRun(invocationOf(request, program), launch);
}

function invocationOf({ resume, briefing }: AgentRequest, program: Program): Invocation {
  return { ...program, prompt: resume?.prompt ?? briefing, resumeId: resume?.sessionId };
}

/** Runs the agent. Secrets are redacted here, before anything is cut, stored or posted. */
export async function executeAgent(
  claimed: ClaimedIssue,
  request: AgentRequest,
  program: Program,
  tag: string,
  workspace: Worktree,
): Promise<AgentExit> {
  const { redact } = claimed.repo;
  const idleMs = claimed.repo.settings.get(AGENT_IDLE_TIMEOUT) * 1000;
  const invocation = invocationOf(request, program);
  const launch = { ...launchOf(claimed, request, workspace, program.backend.inherits), tag, idleMs };
  const exit = await confined(claimed, workspace, launch, program, (inside) => runAgent(invocation, inside));
  return {
    ...exit,
    message: exit.message && cut(redact(exit.message), LONGEST_MESSAGE),
    failure: exit.failure && { ...exit.failure, message: redact(exit.failure.message) },
    stderr: endOf(redact(exit.stderr), STDERR_TAIL),
  };
}

/** Runs the commands until one fails. */
export async function executeCommands(
  claimed: ClaimedIssue,
  request: CommandsRequest,
  tag: string,
  workspace: Worktree,
): Promise<CommandStep[]> {
  const { redact } = claimed.repo;
  const steps: CommandStep[] = [];
  const launch = { ...launchOf(claimed, request, workspace), tag };
  for (const command of request.commands) {
    const { exitCode, stoppedBy, output } = await confined(claimed, workspace, launch, undefined, (inside) =>
      runShell(command, inside),
    );
    steps.push({
      command: redact(command),
      exitCode,
      timedOut: stoppedBy === 'timeout',
      output: endOf(redact(output), OUTPUT_TAIL),
    });
    if (exitCode !== 0 || stoppedBy) break;
  }
  return steps;
}

function confined<T>(
  claimed: ClaimedIssue,
  workspace: Worktree,
  launch: Launch,
  program: Program | undefined,
  run: (launch: Launch) => Promise<T>,
): Promise<T> {
  const agent = program && {
    name: program.backend.name,
    executable: program.executable,
    files: program.backend.files?.(launch.env),
  };
  return workspace.confined(
    async () => ({ agent, mounts: await siblingMounts(claimed) }),
    ({ wrapper, env }) => run({ ...launch, wrapper, env: { ...launch.env, ...env } }),
  );
}

/** Puts each sibling's tracked files where prompts say that its clone is. One that cannot be read holds up no run. */
async function siblingMounts({ repo, log }: ClaimedIssue): Promise<Mount[]> {
  const mounts: Mount[] = [];
  for (const { slug, clone } of repo.siblings()) {
    try {
      mounts.push(read(clone, await trackedFilesOf(clone)));
    } catch (error) {
      log.channel('agents').warn(`The files of ${slug} are left out of the sandbox. ${messageOf(error)}`);
    }
  }
  return mounts;
}

function launchOf(
  claimed: ClaimedIssue,
  request: Request,
  workspace: Worktree,
  inherits?: RegExp,
): Omit<Launch, 'tag'> {
  const { settings, clone, slug } = claimed.repo;
  const { name, email } = clone.options.identity;
  const passed = settings.get(PASS_ENV);
  return {
    cwd: workspace.directory,
    signal: claimed.signal,
    timeoutMs: request.timeoutSeconds * 1000,
    env: {
      ...childEnvironment(settings.variables, (variable) => passed.includes(variable) || !!inherits?.test(variable)),
      GIT_AUTHOR_NAME: name,
      GIT_AUTHOR_EMAIL: email,
      GIT_COMMITTER_NAME: name,
      GIT_COMMITTER_EMAIL: email,
      GIT_TERMINAL_PROMPT: '0',
      ORCHESTRATOR_AGENT_ROLE: request.kind === 'agent' ? request.role : undefined,
      ORCHESTRATOR_STAGE: request.stage,
      ORCHESTRATOR_REPO: slug,
      ORCHESTRATOR_ISSUE: String(claimed.number),
    },
  };
}
