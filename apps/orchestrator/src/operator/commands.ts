import type { CAC } from 'cac';
import { flagsIn, withFlags } from './init/flags.ts';
import { parseIssue } from './issue-name.ts';

export function operatorCommands(cli: CAC): void {
  withFlags(cli.command('init', 'Set up the repository of the current clone')).action(async () =>
    (await import('./init/init.ts')).initCommand(flagsIn(cli.rawArgs)),
  );
  cli
    .command('doctor', 'Check the settings, GitHub, the agents and the sandbox, and list what a start would pick up')
    .action(async () => (await import('./doctor/doctor.ts')).doctorCommand());
  cli
    .command('status', 'Show the daemon and its issues, with those that need you first')
    .option('--json', 'Print it as JSON')
    .action(async ({ json }: { json?: boolean }) => (await import('./status.ts')).statusCommand(json === true));
  cli
    .command('logs <issue>', "Show the steps of an issue's latest agent run")
    .option('-f, --follow', 'Keep showing new steps, and later runs')
    .action(async (issue: string | number, { follow }: { follow?: boolean }) =>
      (await import('./logs.ts')).logsCommand(parseIssue(String(issue)), follow === true),
    );
  cli
    .command('explain <issue>', 'Say how an issue stands, what would move it, and what comes next')
    .action(async (issue: string | number) => (await import('./explain.ts')).explainCommand(parseIssue(String(issue))));
  cli
    .command('systemd-unit', 'Print a systemd user unit for this installation')
    .action(async () => (await import('./systemd-unit.ts')).systemdUnitCommand());
}
