import { parseArgs } from 'node:util';
import type { CAC } from 'cac';
import { logLevelOf, UsageError, type CommonOptions } from '../command-line.ts';

interface Options extends CommonOptions {
  readonly port: unknown;
}

export function localCommands(cli: CAC): void {
  cli
    .command('local [clone]', 'Work on a clone with no GitHub account: file, review and merge in the dashboard')
    .option('--base <branch>', 'The branch to merge into (default: as last time, or the one checked out)')
    .option('--port <port>', "The dashboard's port on 127.0.0.1 (default: any that is free)")
    .action(async (clone: string | undefined, options: Options) => {
      const { port = 0 } = options;
      if (typeof port !== 'number' || !Number.isInteger(port) || port < 0 || port > 65_535)
        throw new UsageError('--port takes a number from 1 to 65535.');
      // cac would turn the branch 1.10 into the number 1.1.
      const { base } = parseArgs({ args: cli.rawArgs, options: { base: { type: 'string' } }, strict: false }).values;
      const logLevel = logLevelOf(options);
      const { runLocal } = await import('./local.ts');
      return runLocal({ directory: clone ?? '.', base: typeof base === 'string' ? base : undefined, port, logLevel });
    });
}
