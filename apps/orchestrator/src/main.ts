import { LOG_LEVELS } from '@org/telemetry';
import { cac } from 'cac';
import manifest from '../package.json' with { type: 'json' };
import { onHost, UsageError, type CommonOptions } from './command-line.ts';
import { authorsCommands } from './authors/commands.ts';
import { dashboardCommands } from './dashboard/commands.ts';
import { fleetCommands } from './fleet/commands.ts';
import { localCommands } from './local/commands.ts';
import { operatorCommands } from './operator/commands.ts';
import { recordsCommands } from './records/commands.ts';

const BAD_ARGUMENTS = 2;

interface Options extends CommonOptions {
  readonly once?: boolean;
  readonly dryRun?: boolean;
  readonly cleanupTerminalArtifacts?: boolean;
}

async function cleanup(options: Options): Promise<number> {
  const { cleanupCommand } = await import('./cleanup.ts');
  return onHost(options, (host) => cleanupCommand(host, options.dryRun === true));
}

async function main(argv: string[]): Promise<number> {
  const cli = cac('orchestrator').version(manifest.version).help();
  cli.option('--log-level <level>', LOG_LEVELS.join(', '), { default: 'info' });
  cli
    .command('serve', 'Turn the issues of the configured repositories into reviewed pull requests')
    .alias('!')
    .option('--once', 'Work until nothing can move without waiting, then exit')
    .option('--cleanup-terminal-artifacts', 'The same as the cleanup command')
    .action(async (options: Options) => {
      if (options.cleanupTerminalArtifacts && options.once)
        throw new UsageError('--cleanup-terminal-artifacts excludes --once.');
      if (options.cleanupTerminalArtifacts) return cleanup(options);
      const { serveCommand } = await import('./serve.ts');
      return onHost(options, (host) => serveCommand(host, options.once === true));
    });
  cli
    .command('cleanup', 'Remove the worktrees and branches of ended issues, where all that they hold is elsewhere')
    .option('--dry-run', 'Only say what would be removed')
    .action(cleanup);
  for (const add of [
    operatorCommands,
    dashboardCommands,
    localCommands,
    recordsCommands,
    authorsCommands,
    fleetCommands,
  ])
    add(cli);

  try {
    const { args } = cli.parse(argv, { run: false });
    const extra = args[cli.matchedCommand?.args.length ?? 0];
    if (extra !== undefined) throw new UsageError(`"${extra}" is not a command or an option.`);
    return ((await cli.runMatchedCommand()) as number | undefined) ?? 0;
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    const isUsage = error instanceof UsageError || error.name === 'CACError';
    process.stderr.write(`orchestrator: ${error.message}${isUsage ? '\nSee orchestrator --help.' : ''}\n`);
    return isUsage ? BAD_ARGUMENTS : 1;
  }
}

const code = await main(process.argv);
// Exits once the output is flushed, whatever sockets are still being kept alive.
process.stdout.write('', () => process.stderr.write('', () => process.exit(code)));
