import { existsSync } from 'node:fs';
import { VERIFY_COMMANDS } from '@org/delivery';
import type { RepositorySetup } from '@org/engine';
import type { Environment } from '../../environment.ts';
import { sandboxProblems } from '../../sandbox.ts';
import { SHUTDOWN_GRACE_SECONDS } from '../../settings.ts';
import { watchForShutdown } from '../../shutdown.ts';
import { counted, oneLine, paint, print } from '../../terminal.ts';
import { fail, linesOf, note, ok, warn, type Finding } from '../finding.ts';
import { inspect, silence, type Inspection } from '../inspection.ts';
import { checkAccess } from './access.ts';
import { checkAgents } from './agents.ts';
import { checkFiles } from './files.ts';
import { checkCommands, checkPickup, withoutVerification } from './work.ts';

/** A heading, or what was found under it. */
type Report = AsyncGenerator<string | readonly Finding[]>;

/** Prints each finding as it comes, and goes on past every failure. */
export async function doctorCommand(environment: Environment): Promise<number> {
  const inspection = await inspect(environment);
  const shutdown = watchForShutdown(silence, inspection.settings.get(SHUTDOWN_GRACE_SECONDS));
  // The exit code stays true even if nobody reads to the end.
  process.stdout.on('error', () => {});
  const all: Finding[] = [];
  for await (const part of report(environment, inspection, shutdown.signal)) {
    if (shutdown.signal.aborted) break;
    if (typeof part === 'string') print(paint('bold', oneLine(part)));
    else print(...part.flatMap((finding) => linesOf(finding, inspection.redact)));
    if (typeof part !== 'string') all.push(...part);
  }
  const interrupted = shutdown.exitCode();
  if (interrupted) return interrupted;

  const count = (level: Finding['level']): number => all.filter((finding) => finding.level === level).length;
  const tally = `${counted(count('fail'), 'failure')}, ${counted(count('warn'), 'warning')}.`;
  const next =
    count('fail') > 0 ? 'Mend what failed, and run this again.' : `Next: orchestrator ${environment.startedBy}`;
  print('', `${tally} ${next}`);
  return count('fail') > 0 ? 1 : 0;
}

async function* report(environment: Environment, inspection: Inspection, signal: AbortSignal): Report {
  const { problems, warnings, targets, repositories, registry, settings } = inspection;
  const isLocal = environment.startedBy === 'local';
  const hasFile = existsSync(environment.path);
  yield `Settings (${hasFile ? environment.path : 'from the environment alone'})`;
  yield [
    ...problems.map(({ what, fix }) => fail(what, fix)),
    ...warnings.map((warning) => warn(warning, 'Take the line out.')),
    ...(problems.length === 0 ? [ok('They are valid.')] : []),
    ...(problems.length > 0 && !hasFile && !isLocal
      ? [note('orchestrator init, run in your clone, writes them for you.')]
      : []),
    ...checkFiles(environment, targets),
  ];

  for (const setup of repositories) {
    yield setup.slug;
    yield* reportOn(setup, inspection, isLocal, signal);
  }
  if (repositories.length > 0) return;
  yield 'Agents';
  yield await checkAgents({ registry, settings, signal });
  const lack = targets.length === 0 ? 'a repository and its token' : 'certainty about which server is meant';
  yield [note(`Not checked, for want of ${lack}: GitHub, the clone, the commands and the issues.`)];
}

async function* reportOn(
  setup: RepositorySetup,
  { targets, settings }: Inspection,
  isLocal: boolean,
  signal: AbortSignal,
): Report {
  const target = targets.filter(({ slug }) => slug === setup.slug);
  const { sandbox } = setup.clone.options;
  const usable = target.map((one) => ({ ...one, settings: setup.settings }));
  const canRun = !sandbox || sandboxProblems(settings, usable).length === 0;
  const { findings, isReachable } = isLocal ? { findings: [], isReachable: true } : await checkAccess(setup);
  yield findings;
  yield await checkAgents({ ...setup, sandbox: canRun ? sandbox : undefined, signal });

  if (!sandbox) yield [warn('The sandbox is off, so agents can read the token.', 'Take AGENT_SANDBOX=off out.')];
  if (!target[0]?.settings.variables[VERIFY_COMMANDS.name]?.trim()) yield [withoutVerification(isLocal)];
  if (!isReachable) {
    yield [note('Not checked, for want of access: the commands and the issues.')];
    return;
  }
  const commands = setup.settings.get(VERIFY_COMMANDS);
  if (canRun && commands.length > 0) yield [note(`Running ${VERIFY_COMMANDS.name} on ${setup.baseBranch}…`)];
  yield canRun ? await checkCommands(setup, signal) : [note('Not checked, for want of a sandbox: the commands.')];
  if (!isLocal) yield await checkPickup(setup);
}
