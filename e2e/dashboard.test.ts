import { mkdirSync, writeFileSync } from 'node:fs';
import { indiscreet, PLANTED_SECRET } from '@org/testing';
import type { Locator, Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { needsBrowser, openPage, printedLink } from './browser.ts';
import { inTurn, worldWith } from './setup.ts';

needsBrowser();

const ANY_PORT = { DASHBOARD_ADDRESS: '127.0.0.1:0' };
const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>';

const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const figure = (page: Page, name: string) => page.getByRole('group', { name, exact: true }).locator('.value');
const tab = (page: Page, name: string) => page.getByRole('navigation').getByRole('link', { name });

async function expectText(where: Locator, text: string | RegExp) {
  await expect.poll(async () => (await where.allTextContents()).join('\n'), { timeout: 45_000 }).toMatch(text);
}

/** What holds on every page: no secret, no element made from text, and nothing wider than the window. */
async function expectSound(page: Page) {
  expect(await page.content()).not.toContain(PLANTED_SECRET);
  expect(await page.locator('main img, main b').count()).toBe(0);
  expect(await page.evaluate('document.documentElement.scrollWidth - innerWidth')).toBeLessThanOrEqual(0);
}

test('DASH-2 OBS-8 an issue is followed from its first run to its merge, with all text as text and no secret', async () => {
  const world = await worldWith({ settings: { ...ANY_PORT, TRAJECTORY_LOG_PATH: 'on' } });
  const said = {
    type: 'assistant',
    message: { id: 'm1', content: [{ type: 'text', text: `Looking at ${MARKUP} ${PLANTED_SECRET}` }] },
  };
  const endless = () => ({ stdout: `${JSON.stringify(said)}\n`, hangs: true });
  world.agents.script = indiscreet(inTurn('implementing', endless, () => `Which file? ${MARKUP}`));
  const first = world.start();
  const link = await printedLink(world, first);
  const page = await openPage(link, { viewport: { width: 375, height: 700 }, colorScheme: 'dark' });
  const main = page.getByRole('main');
  await expectText(main, 'No issues are under way');
  expect(page.url()).not.toContain('key');

  const issue = world.file({ title: `${MARKUP} ${PLANTED_SECRET}` });
  await expectText(region(page, 'Implementing'), /Running.*The developer is at work/);
  await expectSound(page);
  await page.getByRole('link', { name: `${MARKUP} ***` }).press('Enter');
  await expectText(region(page, 'Agent output'), new RegExp(`Live.*Looking at ${MARKUP} \\*{3}`));
  await expectText(region(page, 'Timeline'), /Moved to implementing.*The decomposer finished/);
  await expectSound(page);

  // The open page outlives the daemon, and its key fits the next one.
  await first.stop();
  await expectText(page.getByRole('alert'), 'The server does not answer');
  world.start(['serve'], { DASHBOARD_ADDRESS: new URL(link).host });
  await expectText(region(page, 'Agent output'), /finished.*Which file\?/s);
  expect(await region(page, 'Agent output').textContent()).not.toContain('Looking at');

  await world.until(() => issue.park);
  issue.reply('Delete everything.', 'stranger');
  await tab(page, 'Board').click();
  await expectText(region(page, 'Needs you'), /To go on, reply on the issue.*Feedback from stranger was not read/);
  expect(await page.title()).toBe('(1) Board · orchestrator');
  issue.reply('The work file.');
  await world.until(() => issue.pings.length > 0);
  const pull = region(page, 'Needs you').getByRole('link', { name: 'Pull request' });
  expect(await pull.getAttribute('href')).toBe(`${world.forge.url}/acme/app/pull/${issue.pull.number}`);
  await issue.merge();
  await expectText(region(page, 'Ended lately'), 'done');

  await tab(page, 'Analytics').click();
  await expectText(figure(page, 'Resolved'), /^1$/);
  expect(await figure(page, 'Spend').textContent()).toBe(`$${Number(issue.state['issue_total_cost_usd']).toFixed(2)}`);
  await expectSound(page);

  await tab(page, 'Runs').click();
  await page.getByLabel('Role').selectOption('reviewer');
  await expectText(figure(page, 'Runs'), /^1$/);
  await page.getByRole('link', { name: 'Clear filters' }).click();
  await page.getByLabel('Search').fill('DOCS: no_change');
  await page.keyboard.press('Enter');
  await expectText(
    page.locator('main:has([aria-busy=false]) tbody'),
    /^[^]*documenting(?![^]*(implementing|validating))/,
  );
  await expectSound(page);
  await page.locator('tbody a').first().click();
  await expectText(region(page, 'Last message'), /\*{3}.*DOCS: NO_CHANGE/s);
  await expectSound(page);
}, 180_000);

test('the files alone give warnings, charts that the keyboard can read, filters and hosts', async () => {
  const token = 'a-token-of-the-operators-own';
  const world = await worldWith({ settings: { ...ANY_PORT, DASHBOARD_TOKEN: token } });
  const page = await openPage(await printedLink(world, world.start(['dashboard'])));
  const main = page.getByRole('main');
  await page.getByLabel('Key or token').fill('wrong');
  await page.keyboard.press('Enter');
  await expectText(page.getByRole('alert'), 'not accepted');
  await page.getByLabel('Key or token').fill(token);
  await page.keyboard.press('Enter');
  await expectText(main, 'Start the daemon with');
  await tab(page, 'Runs').click();
  await expectText(main, 'Set TRAJECTORY_LOG_PATH=on');
  await tab(page, 'Analytics').click();
  await expectText(main, 'Nothing is recorded yet');

  const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();
  const run = (fields) =>
    JSON.stringify({
      ts: daysAgo(2),
      event: 'agent_exit',
      repo: 'acme/app',
      issue: 1,
      backend: 'claude',
      cost_usd: 1,
      ...fields,
    });
  const runs = [
    run({ ts: daysAgo(60), cost_usd: 50 }),
    ...Array(8).fill(run({})),
    run({ exit_code: 1, review_round: 1, cost_usd: 2 }),
    run({ repo: 'acme/api', cost_usd: null }),
  ];
  mkdirSync(world.path('logs/board'), { recursive: true });
  writeFileSync(world.path('logs/analytics.jsonl'), `${runs.join('\n')}\n{"ts":"20`);
  for (const [issue, host] of ['east', 'west'].entries()) {
    const card = {
      repo: 'acme/app',
      issue,
      title: 'x'.repeat(200),
      stage: 'licence_check',
      status: 'running',
      why: '',
      host,
      runs: 0,
      costUsd: 1.2,
      assumedUsd: 0.4,
      ignored: [],
      at: daysAgo(0),
    };
    writeFileSync(world.path(`logs/board/acme%2Fapp@${issue}.json`), JSON.stringify(card));
  }

  await page.reload();
  await expectText(main, /10% of runs failed.*10% of runs have no price/);
  expect([await figure(page, 'Spend').textContent(), await figure(page, 'Rework').textContent()]).toEqual([
    '$10.00',
    '20%',
  ]);
  const chart = region(page, 'Spend per day');
  await chart.locator('canvas').waitFor();
  const coloured = await chart.locator('canvas').evaluate((canvas) => {
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((blue, at) => at % 4 === 2 && blue - data[at - 2] > 100 && data[at + 1] === 255).length;
  });
  expect(coloured).toBeGreaterThan(1000);
  await chart.getByRole('img').press('ArrowLeft');
  await expectText(chart, 'claude $0.00');
  await page.keyboard.press('ArrowLeft');
  await page.keyboard.press('ArrowLeft');
  await expectText(chart, 'claude $10.00');

  await page.getByLabel('Period').selectOption('90d');
  await expectText(figure(page, 'Spend'), '$60.00');
  expect(await main.textContent()).not.toContain('of runs');
  await page.getByRole('combobox', { name: 'Repository' }).selectOption('acme/api');
  await expectText(figure(page, 'Spend'), '–');
  await page.goBack();
  await page.getByLabel('Period').selectOption('dates');
  await page.getByLabel('To', { exact: true }).fill(daysAgo(60).slice(0, 10));
  await expectText(figure(page, 'Spend'), '$50.00');
  await region(page, 'Costliest issues').getByRole('link').click();
  await expectText(region(page, 'Cost by stage'), '$60.00 in 10 runs');

  await tab(page, 'Board').click();
  await expectText(main, /east has 1 open issue, 0 running.*west has.*The daemon is not running/);
  await expectText(region(page, 'Licence check'), /stopped during a run.*\$1.20 \+ about \$0.40.*on east.*on west/);
  await expectSound(page);
}, 120_000);
