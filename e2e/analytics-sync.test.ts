import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Daemon } from '@org/testing';
import { afterAll, expect, test } from 'vitest';
import { obstacleToPostgres, query, startDatabase } from './postgres.ts';
import { cli } from './setup.ts';

const directory = mkdtempSync(join(tmpdir(), 'sync-'));
const file = join(directory, 'analytics.jsonl');
afterAll(() => rmSync(directory, { recursive: true }));

/** With no setting of GitHub's, and outside any clone. */
function sync(args: string[], settings = {}) {
  const env = { HOME: directory, LOG_DIR: directory, ORCHESTRATOR_SKIP_DOTENV: 'on', ...settings };
  return new Daemon(cli, ['analytics', 'sync', ...args], { cwd: directory, env }).exited;
}

const line = (fields = {}) =>
  `${JSON.stringify({ event: 'stage_enter', issue: 7, repo: 'acme/app', stage: 'fixing', ts: '2030-01-02T03:04:05+00:00', ...fields })}\n`;

test('OBS-11 sync loads each record once, whatever has been appended or pruned since', async ({ skip }) => {
  if (obstacleToPostgres && process.env['CI']) throw new Error(obstacleToPostgres);
  skip(obstacleToPostgres !== undefined, obstacleToPostgres);
  const url = await startDatabase();
  const many = Array.from({ length: 15_000 }, (_, issue) => line({ event: 'many', issue })).join('');
  const odd = line({ event: 'odd', issue: 'none', text: "\0 \ud800 \\u0000 😀 '); drop table analytics_events; --" });
  writeFileSync(
    file,
    `\ufeff${many}${odd}{"ts":"never"}\n\n${line()}${line().replace('\n', '\r\n')}${line().slice(0, 20)}`,
  );

  const both = await Promise.all([sync(['--db-url', url]), sync(['--log-path', file], { ANALYTICS_DB_URL: url })]);
  expect(both.map(({ stdout, stderr }) => stdout + stderr).toSorted()).toEqual([
    `${file}: 0 added, 15003 there already, 2 unreadable (the first is line 15002).\n`,
    `${file}: 15003 added, 0 there already, 2 unreadable (the first is line 15002).\n`,
  ]);
  expect(await query(url, `select record->>'text' from analytics_events where event = 'odd'`)).toBe(
    "\ufffd \ufffd \\u0000 😀 '); drop table analytics_events; --",
  );

  writeFileSync(file, line() + line());
  appendFileSync(file, line());
  await query(url, 'create role loader login; grant select, insert on analytics_events to loader');
  expect((await sync(['--db-url', url.replace('app@', 'loader@')])).stdout).toContain('1 added, 2 there already.');
  const columns = `repo, issue, stage, ts at time zone 'UTC'`;
  expect(
    await query(
      url,
      `select ${columns}, count(*) from analytics_events where event = 'stage_enter' group by 1, 2, 3, 4`,
    ),
  ).toBe('acme/app|7|fixing|2030-01-02 03:04:05|3');

  await query(url, 'alter table analytics_events drop column occurrence');
  expect(await sync(['--db-url', url])).toMatchObject({ code: 1, stderr: expect.stringContaining('Rename it') });
});

test.each([
  [[], 1, 'Set ANALYTICS_DB_URL'],
  [['--db-url', 'host=127.0.0.1 password=hunter2'], 1, 'Write it as postgresql://'],
  [['--db-url', 'postgresql://app:1/hunter2@127.0.0.1:1/app'], 1, 'percent-encoded'],
  [['--db-url', 'postgresql://app:hunter2@127.0.0.1:1/app'], 1, 'ECONNREFUSED'],
  [['--db-url', 'postgresql://127.0.0.1:1/app', '--log-path', 'absent'], 1, 'There is no file'],
  [['--db-url', 'postgresql://127.0.0.1:1/app', '--log-path', '007'], 1, '/007.'],
])('sync %j says what is wrong, and shows no password', async (args, code, complaint) => {
  writeFileSync(file, line());
  const exit = await sync(args);
  expect(exit).toMatchObject({ code, stderr: expect.stringContaining(complaint) });
  expect(exit.stderr).not.toContain('hunter2');
});
