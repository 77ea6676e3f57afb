import { randomUUID } from 'node:crypto';
import { AGENT_SPECS, PASS_ENV, programOf, type RepositorySetup } from '@org/engine';
import { childEnvironment, runShell } from '@org/processes';
import type { Access } from '@org/sandbox';
import { quote } from 'shlex';
import { fail, note, ok, warn, type Finding } from '../finding.ts';

const TIMEOUT_MS = 60_000;

type Program = Exclude<ReturnType<typeof programOf>, { fix: string }>;
type Place = Pick<RepositorySetup, 'registry' | 'settings'> & {
  readonly sandbox?: RepositorySetup['clone']['options']['sandbox'];
  readonly signal: AbortSignal;
};

/** Starts each CLI where a run would, with no prompt. One that is missing is among the faults of the settings. */
export async function checkAgents(place: Place): Promise<Finding[]> {
  const uses = Object.entries(AGENT_SPECS).flatMap(([role, spec]) => {
    const program = programOf(place, place.settings.get(spec).text);
    return 'fix' in program ? [] : [{ role, program }];
  });
  const programs = new Map(uses.map(({ program }) => [program.backend, program]));
  const checks = [...programs.values()].map((program) => {
    const roles = uses.filter((use) => use.program.backend === program.backend).map(({ role }) => role);
    return checkAgent(place, program, roles.join(', '));
  });
  return (await Promise.all(checks)).flat();
}

async function checkAgent({ settings, sandbox, signal }: Place, program: Program, roles: string): Promise<Finding[]> {
  const { backend, executable } = program;
  const { name, loginCheck } = backend;
  const passed = settings.get(PASS_ENV);
  const own = childEnvironment(settings.variables, (one) => passed.includes(one) || backend.inherits.test(one));
  const access: Access = { mounts: [], agent: { name, executable, files: backend.files?.(own) } };
  const run = (args: readonly string[]): ReturnType<typeof runShell> => {
    const inside = sandbox?.confine('/tmp', access);
    const env = { ...own, ...backend.env, ...inside?.env };
    const launch = { cwd: '/', env, wrapper: inside?.wrapper, tag: randomUUID(), timeoutMs: TIMEOUT_MS, signal };
    return runShell([executable, ...args].map(quote).join(' '), launch);
  };
  const where = sandbox ? ' in the sandbox' : '';

  const version = await run(['--version']);
  if (version.exitCode !== 0) {
    const outside = sandbox ? ' If it works outside the sandbox, name the folders that it needs in SANDBOX_READ.' : '';
    return [fail(`${executable} does not start${where}.`, `Install ${name} again.${outside}`, version.output)];
  }
  const number = /\d+\.\d+\.\d+/.exec(version.output)?.[0];
  const starts = ok(`${[name, number].join(' ').trim()} (${roles}) starts${where}.`);
  if (!loginCheck) return [starts, note(`${name} has no free way to check its login. Its first run will show.`)];

  // Its output is not shown, since it can hold part of a key.
  const { exitCode, output } = await run(loginCheck.args);
  if (exitCode === 0 && !loginCheck.absent?.test(output)) return [starts, ok(`${name} says that it is logged in.`)];
  const what = `${name} finds no login${where}.`;
  const fix = `${loginCheck.fix}${sandbox ? " A login in the desktop's keyring is out of the sandbox's reach." : ''}`;
  if (!loginCheck.mayMiss?.(own)) return [starts, fail(what, fix)];
  return [starts, warn(`${what} It may have a key that its own check does not look at.`, `If not: ${fix}`)];
}
