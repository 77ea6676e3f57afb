// Each command is loaded when it is run, so that `--help` is quick and needs no valid settings.
import { parseArgs } from 'node:util';
import { LOG_LEVELS, type LogLevel } from '@org/telemetry';
import { cac, type CAC } from 'cac';
import manifest from '../package.json' with { type: 'json' };
import type { Host } from './host.ts';
import type * as Looking from './local/looking.ts';
import { INIT_FLAGS } from './operator/init/flags.ts';
import { parseIssue } from './operator/issue-name.ts';
import { UsageError } from './refusals.ts';

type Switches = Readonly<Record<string, boolean | undefined>>;

const LOCAL = ['--local', 'For orchestrator local, on the current clone'] as const;

export function commandLine(): CAC {
  const cli = cac('orchestrator').version(manifest.version);
  // cac would list every command a second time.
  const hint = { body: "orchestrator <command> --help lists a command's flags." };
  cli.help((sections) => sections.map((one) => (one.title?.startsWith('For more info') ? hint : one)));
  cli.option('--log-level <level>', LOG_LEVELS.join(', '), { default: 'info' });
  for (const add of [settingUp, working, looking, others]) add(cli);
  return cli;
}

function settingUp(cli: CAC): void {
  const init = cli
    .command('init', 'Set up the repository of the current clone')
    .option('--token-stdin', 'Read the GitHub token from stdin, and save it')
    .action(async () => (await import('./operator/init/init.ts')).initCommand(asTyped(cli)));
  for (const [name, [value, meaning]] of Object.entries(INIT_FLAGS)) init.option(`--${name} <${value}>`, meaning);
  cli
    .command('doctor', 'Check the settings, GitHub, the agents and the sandbox, and list what a start would pick up')
    .option(...LOCAL)
    .action(async ({ local }: Switches) =>
      inEnvironment(local && 'onScratchCopy', (await import('./operator/doctor/doctor.ts')).doctorCommand),
    );
  cli
    .command('systemd-unit', 'Print a systemd user unit for this installation')
    .action(async () => (await import('./operator/systemd-unit.ts')).systemdUnitCommand());
}

function working(cli: CAC): void {
  const onHost = async (command: (host: Host) => Promise<number>): Promise<number> =>
    (await import('./host.ts')).withHost(logLevelOf(cli), command);
  const cleanup = ({ dryRun = false }: Switches): Promise<number> =>
    onHost(async (host) => (await import('./cleanup.ts')).cleanupCommand(host, dryRun));
  cli
    .command('serve', 'Turn the issues of the configured repositories into reviewed pull requests')
    .alias('!')
    .option('--once', 'Work until nothing can move without waiting, then exit')
    .option('--cleanup-terminal-artifacts', 'The same as the cleanup command')
    .action(async ({ once = false, cleanupTerminalArtifacts }: Switches) => {
      if (cleanupTerminalArtifacts && once) throw new UsageError('--cleanup-terminal-artifacts excludes --once.');
      if (cleanupTerminalArtifacts) return cleanup({});
      const { serveCommand } = await import('./serve.ts');
      return onHost((host) => serveCommand(host, once));
    });
  cli
    .command('local [clone]', 'Work on a clone with no GitHub account: file, review and merge in the dashboard')
    .option('--base <branch>', 'The branch to merge into (default: as last time, or the one checked out)')
    .option('--port <port>', "The dashboard's port on 127.0.0.1 (default: any that is free)")
    .action(async (directory: string = '.') => {
      const { base, port = '0' } = asTyped(cli);
      if (!/^\d+$/.test(port) || Number(port) > 65_535) throw new UsageError('--port takes a number from 1 to 65535.');
      const options = { directory, base, port: Number(port), logLevel: logLevelOf(cli) };
      return (await import('./local/local.ts')).runLocal(options);
    });
  cli
    .command('cleanup', 'Remove the worktrees and branches of ended issues, where all that they hold is elsewhere')
    .option('--dry-run', 'Only say what would be removed')
    .action(cleanup);
  cli
    .command('drain [host]', 'Let the running agents of a host of the fleet finish, and wait until it has left')
    .action(async (host?: string | number) => (await import('./fleet/drain.ts')).drainCommand(host?.toString()));
}

function looking(cli: CAC): void {
  cli
    .command('status', 'Show the daemon and its issues, with those that need you first')
    .option('--json', 'Print it as JSON')
    .option(...LOCAL)
    .action(async ({ local, json = false }: Switches) => {
      const { statusCommand } = await import('./operator/status.ts');
      return inEnvironment(local && 'onRecords', (environment) => statusCommand(environment, json));
    });
  cli
    .command('logs <issue>', "Show the steps of an issue's latest agent run")
    .option('-f, --follow', 'Keep showing new steps, and later runs')
    .option(...LOCAL)
    .action(async (issue: string | number, { local, follow = false }: Switches) => {
      const [name, { logsCommand }] = [parseIssue(String(issue)), await import('./operator/logs.ts')];
      return inEnvironment(local && 'onRecords', (environment) => logsCommand(environment, name, follow));
    });
  cli
    .command('explain <issue>', 'Say how an issue stands, what would move it, and what comes next')
    .option(...LOCAL)
    .action(async (issue: string | number, { local }: Switches) => {
      const [name, { explainCommand }] = [parseIssue(String(issue)), await import('./operator/explain.ts')];
      return inEnvironment(local && 'onCopyOfIssues', (environment) => explainCommand(environment, name));
    });
  cli
    .command('dashboard', 'Serve the board, the spend and the runs from the log folder. Needs no daemon')
    .option('--address <address>', 'A port, or host:port (default: DASHBOARD_ADDRESS, or a free port if that is taken)')
    .option('--link', "Only print the link to the daemon's dashboard")
    .action(async ({ link }: Switches) => {
      const { dashboardCommand, linkCommand } = await import('./dashboard/by-itself.ts');
      return (link ? linkCommand : dashboardCommand)(asTyped(cli)['address']);
    });
}

function others(cli: CAC): void {
  cli
    .command('analytics <sync>', 'Load the analytics log into PostgreSQL')
    .usage('analytics sync [options]')
    .option('--log-path <path>', 'The file to load, in place of ANALYTICS_LOG_PATH')
    .option('--db-url <url>', 'The database, in place of ANALYTICS_DB_URL')
    .action(async (action: unknown) => {
      if (action !== 'sync') throw new UsageError('The only analytics command is "analytics sync".');
      const { 'log-path': logPath, 'db-url': dbUrl } = asTyped(cli);
      return (await import('./records/sync.ts')).syncCommand(logPath, dbUrl);
    });
  cli
    .command('demo', 'Watch one issue go from filing to done, with scripted agents and no account')
    .option('--serve', 'Keep it running, with the dashboard')
    .action(async ({ serve }: Switches) =>
      serve ? (await import('./demo/served.ts')).serveDemo() : (await import('./demo/narrated.ts')).narrateDemo(),
    );
  cli
    .command('graph', 'Print the workflow, with the stages of your plugins, as a Mermaid state diagram')
    .action(async () => (await import('./authors/graph.ts')).printGraph());
}

/** Runs a command on the operator's own settings, or on one of local mode's views. */
async function inEnvironment(view: keyof typeof Looking | false | undefined, look: Looking.Look): Promise<number> {
  const environment = (await import('./environment.ts')).loadEnvironment();
  return view ? (await import('./local/looking.ts'))[view](environment, look) : look(environment);
}

/** The values of the command's options, read again, since cac would turn the branch `1.10` into the number 1.1. */
function asTyped({ rawArgs: args, matchedCommand }: CAC): Readonly<Record<string, string | undefined>> {
  const valued = matchedCommand?.options.flatMap(({ rawName }) => /^--(\S+) </.exec(rawName)?.[1] ?? []) ?? [];
  const options = Object.fromEntries(valued.map((name) => [name, { type: 'string' } as const]));
  return parseArgs({ args, options, strict: false }).values as Record<string, string>;
}

function logLevelOf({ options }: CAC): LogLevel {
  const word = String(options['logLevel']).toLowerCase().replace('warning', 'warn');
  const level = LOG_LEVELS.find((known) => known === word);
  if (!level) throw new UsageError(`--log-level takes one of ${LOG_LEVELS.join(', ')}.`);
  return level;
}
