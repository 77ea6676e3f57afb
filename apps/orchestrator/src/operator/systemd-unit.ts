import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { readEnvFile, Settings } from '@org/config';
import { Registry } from '@org/registry';
import { loadPlugins } from '../authors/load-plugins.ts';
import { loadEnvironment, type Environment } from '../environment.ts';
import { TEMPORAL_ADDRESS } from '../fleet/settings.ts';
import { REPOS, SELF_UPDATE, SHUTDOWN_GRACE_SECONDS, TARGET_REPO_ROOT } from '../settings.ts';
import { print } from '../terminal.ts';

/** systemd must not kill a daemon that is about to give up its drain by itself. */
const STOP_MARGIN_SECONDS = 15;
const FOR_GITHUB = /^(GITHUB_TOKEN|https?_proxy|GIT_SSL_CAINFO|NODE_EXTRA_CA_CERTS)$/i;

/** Prints a user unit for this installation. */
export async function systemdUnitCommand(): Promise<number> {
  const environment = loadEnvironment();
  const saved = new Settings(existsSync(environment.path) ? readEnvFile(environment.path).variables : {});
  print(unitOf(environment, saved));

  const { settings, backends } = new Registry(await loadPlugins(environment));
  const matters = (name: string): boolean =>
    settings.has(name) || FOR_GITHUB.test(name) || [...backends.values()].some(({ inherits }) => inherits.test(name));
  const unsaved = Object.keys(process.env).filter(
    (name) => matters(name) && saved.variables[name] !== process.env[name],
  );
  if (unsaved.length > 0) {
    process.stderr.write(
      `The service will not have what this shell exports: ${unsaved.join(', ')}.\n` +
        `Put settings and agents' keys in ${environment.path}, the token in its file (orchestrator init --token-stdin), ` +
        'and proxies and certificates in the unit.\n',
    );
  }
  return 0;
}

function unitOf({ home }: Environment, saved: Settings): string {
  const folders = [...(process.env['PATH'] ?? '').split(delimiter), dirname(process.execPath)];
  const path = [...new Set(folders.filter((folder) => isAbsolute(folder)))].join(delimiter);
  // Only the script pulls and rebuilds after the daemon has stepped aside.
  const updater = join(home, 'run.sh');
  const command =
    saved.ifValid(SELF_UPDATE) && existsSync(updater)
      ? [updater]
      : [process.execPath, realpathSync(process.argv[1] ?? ''), 'serve'];
  const directory = (saved.ifValid(REPOS) ?? saved.ifValid(TARGET_REPO_ROOT)) ? homedir() : process.cwd();
  // A host that has been drained exits 0, and must stay out of its fleet.
  const restart = saved.ifValid(TEMPORAL_ADDRESS) ? 'on-failure' : 'always';
  return `[Unit]
Description=orchestrator, which turns GitHub issues into reviewed pull requests

[Service]
Type=exec
ExecStart=${command.map((word) => quoted(word).replaceAll('$', '$$$$')).join(' ')}
WorkingDirectory=${directory.replaceAll('%', '%%')}
# The agents, and the tools that they build with, are found here.
Environment=${quoted(`PATH=${path}`)}
Restart=${restart}
RestartSec=30
# Only the daemon hears of a stop. It ends its agents, finishes its writes and exits 143.
KillMode=mixed
TimeoutStopSec=${Math.ceil(saved.get(SHUTDOWN_GRACE_SECONDS)) + STOP_MARGIN_SECONDS}
SuccessExitStatus=143
# A test that runs out of memory is no reason to stop the daemon.
OOMPolicy=continue
# Add no RestrictNamespaces, SystemCallFilter or Protect* option: bubblewrap needs namespaces and a /proc of its own.

[Install]
WantedBy=default.target`;
}

function quoted(word: string): string {
  return JSON.stringify(word).replaceAll('%', '%%');
}
