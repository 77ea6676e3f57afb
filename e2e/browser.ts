import { spawnSync } from 'node:child_process';
import type { Daemon, World } from '@org/testing';
import { chromium, type Browser, type BrowserContextOptions, type Page } from 'playwright-core';
import { afterAll, beforeEach, expect, onTestFinished } from 'vitest';

const executablePath = spawnSync('sh', ['-c', 'command -v chromium || command -v chromium-browser'], {
  encoding: 'utf8',
}).stdout.trim();

let launching: Promise<Browser> | undefined;

/** Skips the tests around it if Chromium is missing. In CI they fail instead. */
export function needsBrowser(): void {
  const obstacle = 'Chromium is not on PATH. Install it with: apt-get install chromium';
  beforeEach(({ skip }) => {
    if (!executablePath && process.env['CI']) throw new Error(obstacle);
    skip(!executablePath, obstacle);
  });
  afterAll(async () => {
    await (await launching)?.close();
    launching = undefined;
  });
}

/** A page in a profile of its own. The test fails if a script throws or the content security policy is broken. */
export async function openPage(url: string, options: BrowserContextOptions = {}): Promise<Page> {
  // No name but loopback's resolves, so neither a page nor the browser itself reaches out.
  const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'];
  launching ??= chromium.launch({ executablePath, args });
  const context = await (await launching).newContext({ locale: 'en-US', timezoneId: 'UTC', ...options });
  const page = await context.newPage();
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (message) => /Content Security Policy|TrustedHTML/.test(message.text()) && faults.push(message.text()),
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** The link to its dashboard that a process prints, or that the command which it names does. */
export async function printedLink(world: World, daemon: Daemon): Promise<string> {
  const said = () => /dashboard is at (http\S+)(?: .*run: orchestrator (.*)\))?\n/.exec(daemon.stdout + daemon.stderr);
  await world.until(said);
  const [, link = '', command] = said() ?? [];
  return command ? (await world.start(command.split(' ')).exited).stdout.trim() : link;
}
