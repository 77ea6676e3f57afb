import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Fate, ForgeApp } from '@org/local-forge';
import {
  APP,
  World,
  type IssueView,
  type RawOutput,
  type RecordedRun,
  type Script,
  type WorldOptions,
} from '@org/testing';
import { onTestFinished } from 'vitest';

export const cli = fileURLToPath(new URL('../dist/orchestrator.js', import.meta.url));

/** A world that is closed when the test ends. */
export async function worldWith(options: Omit<WorldOptions, 'cli'> = {}): Promise<World> {
  const world = await World.create({ cli, ...options });
  onTestFinished(() => world.close());
  return world;
}

/** For a script whose run should last until it is stopped. */
export function forever(): Promise<never> {
  return new Promise(() => {});
}

/** A zombie that nobody has collected yet counts as ended. */
export function isRunning(pid: number): boolean {
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
  return stdout.trim() !== '' && !stdout.trim().startsWith('Z');
}

/** Does something once, when the daemon sends a write that matches, and may decide that write's fate. */
export function atWrite(world: World, pattern: RegExp, act: () => Promise<Fate | void> | Fate | void): void {
  world.forge.intercept = async ({ write, method, path, body }) => {
    if (!write || !pattern.test(`${method} ${path} ${JSON.stringify(body)}`)) return undefined;
    world.forge.intercept = undefined;
    return (await act()) ?? undefined;
  };
}

/** The fate of a write that lands just before the daemon dies. `meanwhile` happens while it is down. */
export function crash(world: World, meanwhile?: () => unknown): Fate {
  return {
    drop: 'after',
    async meanwhile() {
      await world.daemons.at(-1)?.stop('SIGKILL');
      await meanwhile?.();
    },
  };
}

/** Has the forge refuse pushes for which a shell condition on `$old` and `$new` holds. The result undoes it. */
export function refusePushes(world: World, condition = 'true'): () => void {
  const hook = join(world.repo.gitDirectory, 'hooks', 'pre-receive');
  mkdirSync(dirname(hook), { recursive: true });
  writeFileSync(hook, `#!/bin/sh\nread old new ref\nif ${condition}; then echo 'protected branch' >&2; exit 1; fi\n`, {
    mode: 0o755,
  });
  return () => rmSync(hook);
}

/** Saves a plugin, given as the source of its factory, and has the daemon load it. */
export function usePlugin(world: World, factory: string): void {
  writeFileSync(world.path('plugin.mjs'), `export default ${factory}`);
  world.settings['ORCHESTRATOR_PLUGINS'] = world.path('plugin.mjs');
}

/** Has the daemon act as an App that is installed for `acme`. */
export function actAsApp(world: World): ForgeApp {
  const app = world.forge.addApp(APP);
  app.install('acme');
  writeFileSync(world.path('app.pem'), app.privateKey);
  Object.assign(world.settings, { GITHUB_APP_ID: String(app.id), GITHUB_APP_PRIVATE_KEY_FILE: world.path('app.pem') });
  return app;
}

export function writesOf(world: World): string[] {
  return world.forge.requests
    .filter(({ write, path }) => write && !path.endsWith('app/labels'))
    .map(({ method, path }) => `${method} ${path}`);
}

export const STRAIGHT_THROUGH = ['decomposing', 'implementing', 'validating', 'documenting'];

/** A real CLI's captured output, as the agents package keeps it. */
export function captured(backend: 'claude' | 'codex', name: string, exitCode = 1): RawOutput {
  const read = (kind: string): string => {
    const path = fileURLToPath(new URL(`../packages/agents/fixtures/${backend}/${name}.${kind}`, import.meta.url));
    return existsSync(path) ? readFileSync(path, 'utf8') : '';
  };
  const output = { stdout: read('stdout.jsonl'), stderr: read('stderr.txt'), exitCode };
  if (!output.stdout && !output.stderr) throw new Error(`There is no capture ${backend}/${name}.`);
  return output;
}

/** claude's captured usage-limit stream, with the reset some seconds from now. */
export function usageLimitFor(seconds: number): RawOutput {
  const { stdout = '' } = captured('claude', 'usage-limit');
  return {
    stdout: stdout.replaceAll(/"resetsAt":\d+/g, `"resetsAt":${Math.ceil(Date.now() / 1000 + seconds)}`),
    exitCode: 1,
  };
}

/** A script that gives the runs of a stage these answers in turn, and then leaves them to the default. */
export function inTurn(stage: string, ...scripts: Script[]): Script {
  return (call) => (call.stage === stage ? scripts.shift()?.(call) : undefined);
}

/** The runs that were handed a text as new input, as opposed to seeing it in the thread so far. */
export function runsGiven(issue: IssueView, text: string): RecordedRun[] {
  return issue.runs.filter(({ prompt }) => /# New comments\n([^]*?)\n# Your task/.exec(prompt)?.[1]?.includes(text));
}

/** How many polls have begun. Each reads the feed of issues. */
export function pollsOf(world: World): number {
  return world.forge.requests.filter(({ path, query }) => path.endsWith('/issues') && query.includes('sort=updated'))
    .length;
}
