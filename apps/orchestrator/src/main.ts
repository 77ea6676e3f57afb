import { LOG_LEVELS, type LogLevel } from '@org/telemetry';
import { cac } from 'cac';
import manifest from '../package.json' with { type: 'json' };

const BAD_ARGUMENTS = 2;

class UsageError extends Error {}

function logLevelOf(given: unknown): LogLevel {
  const word = String(given).toLowerCase().replace('warning', 'warn');
  const level = LOG_LEVELS.find((known) => known === word);
  if (!level) throw new UsageError(`--log-level takes one of ${LOG_LEVELS.join(', ')}.`);
  return level;
}

async function main(argv: string[]): Promise<number> {
  const cli = cac('orchestrator').version(manifest.version).help();
  cli
    .command('serve', 'Turn the issues of the configured repositories into reviewed pull requests')
    .alias('!')
    .option('--once', 'Work until nothing can move without waiting, then exit')
    .option('--log-level <level>', LOG_LEVELS.join(', '), { default: 'info' })
    .action(async (options: { once?: boolean; logLevel: unknown }) => {
      const logLevel = logLevelOf(options.logLevel);
      // Loaded late, so that `--help` is quick and needs no valid settings.
      const { serveCommand } = await import('./serve.ts');
      return serveCommand({ once: options.once === true, logLevel });
    });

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
