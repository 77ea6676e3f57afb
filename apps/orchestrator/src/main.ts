import { LOG_LEVELS, type LogLevel } from '@org/telemetry';
import { cac } from 'cac';
import manifest from '../package.json' with { type: 'json' };
import type { Host } from './host.ts';

const BAD_ARGUMENTS = 2;

interface Options {
  readonly logLevel: unknown;
  readonly once?: boolean;
  readonly dryRun?: boolean;
  readonly cleanupTerminalArtifacts?: boolean;
}

class UsageError extends Error {}

function logLevelOf(given: unknown): LogLevel {
  const word = String(given).toLowerCase().replace('warning', 'warn');
  const level = LOG_LEVELS.find((known) => known === word);
  if (!level) throw new UsageError(`--log-level takes one of ${LOG_LEVELS.join(', ')}.`);
  return level;
}

/** Commands are loaded late, so that `--help` is quick and needs no valid settings. */
async function onHost(options: Options, command: (host: Host) => Promise<number>): Promise<number> {
  const logLevel = logLevelOf(options.logLevel);
  return (await import('./host.ts')).withHost(logLevel, command);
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

  try {
    const { args } = cli.parse(argv, { run: false });
    if (args[0] !== undefined) throw new UsageError(`"${args[0]}" is not a command or an option.`);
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
