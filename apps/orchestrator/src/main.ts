import { commandLine } from './commands.ts';
import { CannotStart, UsageError } from './refusals.ts';

const BAD_ARGUMENTS = 2;

async function main(argv: string[]): Promise<number> {
  const cli = commandLine();
  try {
    const { args } = cli.parse(argv, { run: false });
    const extra = args[cli.matchedCommand?.args.length ?? 0];
    if (extra !== undefined) throw new UsageError(`"${extra}" is not a command or an option.`);
    return ((await cli.runMatchedCommand()) as number | undefined) ?? 0;
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    const isUsage = error instanceof UsageError || error.name === 'CACError';
    const opening = error instanceof CannotStart ? '' : 'orchestrator: ';
    process.stderr.write(`${opening}${error.message}${isUsage ? '\nSee orchestrator --help.' : ''}\n`);
    return isUsage ? BAD_ARGUMENTS : 1;
  }
}

const code = await main(process.argv);
// Exits once the output is flushed, whatever sockets are still being kept alive.
process.stdout.write('', () => process.stderr.write('', () => process.exit(code)));
