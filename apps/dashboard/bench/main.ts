// Times the dashboard of a running daemon on a million analytics records, in Chromium. Linux only.
import { execSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Board, readHealth } from '@org/telemetry';
import { World } from '@org/testing';
import { chromium, type Browser } from 'playwright-core';
import { writeSample } from './sample.ts';

const RECORDS = 1_000_000;
const CARDS = 2000;
const ENDED = {
  repo: 'acme/app',
  title: 'An issue',
  stage: 'done',
  status: 'ended',
  why: '',
  host: 'one',
  runs: 5,
  costUsd: 1,
  ignored: [],
} as const;
const LIMITS_MS = { first: 2000, later: 700, pollGap: 500 };

async function measure(browser: Browser, onlyRuns: boolean): Promise<boolean> {
  const settings = { DASHBOARD_ADDRESS: '127.0.0.1:0', ANALYTICS_RETENTION_DAYS: '0' };
  const world = await World.create({ settings });
  try {
    const path = (world.settings['ANALYTICS_LOG_PATH'] = world.path('analytics.jsonl'));
    const spend = writeSample(path, { records: RECORDS, days: 25, onlyRuns });
    const board = new Board(world.path('logs'));
    for (let issue = 1; issue <= CARDS; issue++) board.show({ ...ENDED, issue });
    const daemon = world.start();
    await world.until(() => readHealth(world.path('logs'))?.ok && world.forge.requests.length > 40);
    const link = /dashboard is at (\S+)/.exec(daemon.stderr)?.[1] ?? '';
    const key = readFileSync(world.path('logs/dashboard.key'), 'utf8').trim();
    const proc = (name: string): string => readFileSync(`/proc/${readHealth(world.path('logs'))?.pid}/${name}`, 'utf8');
    const memory = (): number => Math.round(Number(/VmRSS:\s+(\d+)/.exec(proc('status'))?.[1]) / 1024);
    const cpuMs = (): number =>
      proc('stat')
        .split(' ')
        .slice(13, 15)
        .reduce((sum, ticks) => sum + 10 * Number(ticks), 0);
    const idleMb = memory();

    const page = await browser.newPage({ locale: 'en-US' });
    // Fetches no data, so the first visit finds nothing read. It only gets the browser's own start out of the way.
    await page.goto(`${link}icon.svg`);
    await sleep(1000);
    await page.evaluate(`localStorage.setItem('orchestrator.key', '${key}')`);

    let [lastPoll, pollGap] = [performance.now(), 0];
    world.forge.intercept = () => {
      pollGap = Math.max(pollGap, performance.now() - lastPoll);
      lastPoll = performance.now();
      return undefined;
    };
    const times: Record<string, { ms: number; 'daemon CPU, ms': number }> = {};
    const visit = async (name: string, hash: string, awaited: string): Promise<number> => {
      await page.goto('about:blank');
      const [started, cpuBefore] = [performance.now(), cpuMs()];
      await page.goto(link + hash);
      // Playwright's own waiting backs off, which would round the time up.
      await page.evaluate(`new Promise(function look(found) {
        document.querySelector('${awaited}') ? found() : setTimeout(look, 10, found);
      })`);
      times[name] = { ms: Math.round(performance.now() - started), 'daemon CPU, ms': cpuMs() - cpuBefore };
      return times[name].ms;
    };
    const first = await visit('analytics, first', '#/analytics', 'canvas');
    const shown = await page.getByRole('group', { name: 'Spend', exact: true }).locator('.value').innerText();
    const later = [
      await visit('analytics, again', '#/analytics', 'canvas'),
      await visit('analytics, filtered', '#/analytics?repo=acme/api&period=7d', 'canvas'),
      await visit('the board', '#/', '.ended li'),
      await visit('an issue', '#/issues/acme/shop/1', '.timeline li'),
    ];
    await page.close();

    const isRight = shown === `$${Math.round(spend).toLocaleString('en-US')}`;
    console.log(
      `\n${RECORDS} records, ${onlyRuns ? 'all of them runs' : 'of whole issues'}, ${Math.round(statSync(path).size / 1e6)} MB`,
    );
    console.table(times);
    console.log(`Spend shown: ${shown}, which is ${isRight ? 'right' : `not ${spend}`}.`);
    console.log(`Longest time between requests to the forge, polling every 100 ms: ${Math.round(pollGap)} ms.`);
    console.log(`The daemon's memory: ${idleMb} MB before anybody looked, ${memory()} MB now.`);
    // No daemon writes a file of runs alone. It shows the worst case, so the pages' limits do not apply to it.
    const isQuick = onlyRuns || (first < LIMITS_MS.first && Math.max(...later) < LIMITS_MS.later);
    return isRight && isQuick && pollGap < LIMITS_MS.pollGap;
  } finally {
    await world.close();
  }
}

const executablePath = execSync('command -v chromium || command -v chromium-browser', { encoding: 'utf8' }).trim();
const browser = await chromium.launch({
  executablePath,
  args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
});
const results = [await measure(browser, false), await measure(browser, true)];
await browser.close();
if (results.includes(false)) {
  console.log(`\nA figure is wrong, or past its limit in ms: ${JSON.stringify(LIMITS_MS)}.`);
  process.exitCode = 1;
}
