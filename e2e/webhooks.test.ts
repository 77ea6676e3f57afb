import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { OPERATOR, report, commit, type World } from '@org/testing';
import { expect, test } from 'vitest';
import { worldWith } from './setup.ts';

const SECRET = 'a secret of the webhook';
/** No second poll comes within a test, so whatever happens was woken. */
const HOOKED = { WEBHOOK_SECRET: SECRET, WEBHOOK_ADDRESS: '0', POLL_INTERVAL: '3600' };

const signed = (body: string, secret = SECRET) => `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;

/** Starts the daemon, and waits for the end of its first poll. */
async function listening(world: World) {
  const daemon = world.start(['serve', '--log-level', 'debug']);
  await world.until(() => world.forge.requests.some(({ query }) => query.includes('state=closed')));
  const url = /Listening for webhooks at (\S+)/.exec(daemon.stderr)![1]!;
  const post = async (event: string, body: string, signature = signed(body)) => {
    const headers = { 'x-github-event': event, 'x-hub-signature-256': signature };
    const reply = await fetch(url, { method: 'POST', headers, body });
    return `${reply.status} ${(await reply.text()).trim()}`;
  };
  const deliver = (event: string, fields: object) => post(event, JSON.stringify(payload(fields)));
  return { daemon, url, post, deliver };
}

function payload(fields: object) {
  return { repository: { full_name: 'Acme/App' }, sender: { login: OPERATOR }, ...fields };
}

test('deliveries alone take an issue through CI, a review, a moved base and a merge', async () => {
  const world = await worldWith({ settings: HOOKED });
  const { repo } = world;
  repo.setCheckRun((await repo.head('main'))!, { name: 'test', status: 'completed', conclusion: 'success' });
  const { daemon, deliver } = await listening(world);
  const issue = world.file({ title: 'Grüße 👋' });
  const passChecks = () =>
    repo.setCheckRun(issue.pull.headSha, { name: 'test', status: 'completed', conclusion: 'success' });

  expect(await deliver('issues', { issue: { number: 1, title: 'Grüße 👋' } })).toBe('200 Looking at #1.');
  await world.until(() => issue.labels.includes('in_review'));
  passChecks();
  await deliver('check_run', { action: 'completed', check_run: { check_suite: { head_branch: issue.branch } } });
  await world.until(() => issue.pings.length === 1);

  repo.review(OPERATOR, 2, { event: 'COMMENT', body: 'Add a line.' });
  await deliver('pull_request_review', { action: 'submitted', pull_request: { number: 2 } });
  await world.until(() => issue.runStages.includes('fixing') && issue.labels.includes('in_review'));

  const base = await repo.commit('main', { files: { 'other.txt': 'x' }, message: 'Move on' });
  expect(await deliver('push', { ref: 'refs/heads/main' })).toBe('200 Looking at the base branch.');
  await world.until(() => issue.pull.baseSha === base && issue.labels.includes('in_review'));

  await issue.merge();
  const merged = { number: 2, head: { ref: issue.branch } };
  await deliver('pull_request', { action: 'closed', pull_request: merged, sender: { login: 'maintainer' } });
  await world.until(() => issue.labels.includes('done'));
  const polls = world.forge.requests.filter(
    ({ path, query }) => path.endsWith('/issues') && query.includes('=updated'),
  );
  expect(polls).toHaveLength(1);
  expect((await daemon.stop()).code).toBe(143);
});

test('only a signed delivery about something of ours wakes anything', async () => {
  const world = await worldWith({ settings: HOOKED });
  const { daemon, url, post, deliver } = await listening(world);
  const [forged, honest] = [world.file(), world.file()];
  const body = JSON.stringify(payload({ issue: { number: forged.number } }));

  for (const signature of ['', 'sha256=', 'sha256=ü', signed(body, 'another secret'), signed(`${body} `)])
    expect(await post('issues', body, signature)).toMatch(/^401/);
  expect(daemon.stderr.match(/signature is wrong/g)).toHaveLength(1);
  expect(await post('issues', '{"issue":')).toMatch(/^400/);
  expect(await deliver('issues', { issue: { number: '../1' } })).toMatch(/^400/);
  expect((await fetch(url)).status).toBe(405);

  for (const headers of [{ 'content-length': 2 ** 30 }, {}]) {
    const endless = request(url, { method: 'POST', headers }).on('error', () => {});
    endless.write(Buffer.alloc('content-length' in headers ? 1 : 2 * 2 ** 20 + 1));
    expect(await once(endless, 'response')).toMatchObject([{ statusCode: 413 }]);
    endless.destroy();
  }

  const ours = 'orchestrator/acme__app/issue-7';
  const cases: [string, object, string][] = [
    ['ping', { repository: null }, 'The secret is right.'],
    ['issues', { issue: { number: 1 }, repository: { full_name: 'acme/other' } }, 'not served here'],
    ['issue_comment', { issue: { number: 1 }, sender: { login: 'outsider' } }, 'Left to polling'],
    ['issue_comment', { issue: { number: 7 } }, '#7'],
    ['pull_request_review_comment', { pull_request: { number: 7 } }, '#7'],
    ['check_run', { action: 'created', check_run: { check_suite: { head_branch: ours } } }, 'Left to polling'],
    ['check_suite', { action: 'completed', check_suite: { head_branch: ours } }, '#7'],
    ['workflow_run', { action: 'completed', workflow_run: { head_branch: null } }, 'Left to polling'],
    ['status', { state: 'failure', branches: [{ name: 'main' }, { name: ours }] }, '#7'],
    ['push', { ref: `refs/heads/${ours}` }, '#7'],
    ['push', { ref: 'refs/tags/main' }, 'Left to polling'],
    ['star', {}, 'Left to polling'],
  ];
  for (const [event, fields, answer] of cases) expect(await deliver(event, fields)).toContain(answer);

  const form = new URLSearchParams({ payload: JSON.stringify(payload({ issue: { number: honest.number } })) });
  expect(await post('issues', form.toString())).toBe('200 Looking at #2.');
  await world.until(() => honest.runs.length > 0);
  expect(world.forge.requests.filter(({ path }) => path.includes('/issues/1'))).toEqual([]);
});

test('polling goes on when the port is taken, and the secret reaches no agent, comment or log', async () => {
  const world = await worldWith({
    async script(call) {
      if (call.stage !== 'implementing') return undefined;
      await commit(call, 'feat: add the work file');
      return report(`I guessed ${SECRET}.`);
    },
  });
  const daemon = world.start(['serve'], { WEBHOOK_SECRET: SECRET, WEBHOOK_ADDRESS: new URL(world.forge.url).port });
  const issue = world.file();
  await world.until(() => issue.pings.length > 0);

  expect(daemon.stderr).toMatch(/Going on by polling alone .*EADDRINUSE/);
  expect(issue.pullPosts.join('')).toContain('I guessed ***.');
  const log = readFileSync(world.path('logs/orchestrator.log'), 'utf8');
  expect(JSON.stringify([world.agents.runs, world.forge.requests, world.events(), log])).not.toContain(SECRET);
});

test('an address without a secret, and a short secret, stop the start', async () => {
  const world = await worldWith();
  const alone = await world.start(['serve'], { WEBHOOK_ADDRESS: '0' }).exited;
  expect(alone).toMatchObject({ code: 1, stderr: expect.stringContaining('WEBHOOK_SECRET is not') });
  const short = await world.start(['serve'], { WEBHOOK_SECRET: 'hunter2' }).exited;
  expect(short).toMatchObject({ code: 1, stderr: expect.stringContaining('8 characters or more') });
  expect(short.stderr).not.toContain('hunter2');
});
