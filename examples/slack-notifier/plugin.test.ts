import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { World } from 'orchestrator/testing';
import { expect, onTestFinished, test } from 'vitest';

const SECRET = 'T000/B000/not-a-real-secret';

/** A world whose developer asks a question until it is told to go on, and whose webhook is on loopback. */
async function worldWithWebhook(answer: (response: ServerResponse) => unknown) {
  const messages: unknown[] = [];
  const server = createServer((request, response) => {
    void json(request).then((message) => (messages.push(message), answer(response)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());

  const webhook = `http://127.0.0.1:${(server.address() as AddressInfo).port}/services/${SECRET}`;
  const world = await World.create({
    settings: {
      ORCHESTRATOR_PLUGINS: join(import.meta.dirname, 'plugin.ts'),
      SLACK_WEBHOOK_URL: webhook,
      DECOMPOSE: 'off',
    },
    script: ({ stage, prompt }) =>
      stage === 'implementing' && !prompt.includes('Go on.') ? `May I post to ${webhook} now?` : undefined,
  });
  onTestFinished(() => world.close());
  return { world, messages };
}

test('each park and each ping is told once, and a title stays text', async () => {
  const { world, messages } = await worldWithWebhook((response) => response.end('ok'));
  const issue = world.file({ title: '<!channel> *Fix* <https://example.com|this> & tell @here' });
  await world.settle();
  issue.reply('Go on.');
  await world.settle();

  const rest = [
    '&lt;!channel&gt; *Fix* &lt;https://example.com|this&gt; &amp; tell @\u200bhere',
    `${world.forge.url}/acme/app/issues/1`,
  ].join('\n');
  expect(messages).toMatchObject([
    { text: `acme/app#1 is parked as agent_question.\n${rest}`, mrkdwn: false },
    { text: `acme/app#1 is ready to merge, as pull request #2.\n${rest}`, mrkdwn: false },
  ]);
});

test('a webhook that fails or hangs changes nothing, and its address shows nowhere', async () => {
  const answers = [(response: ServerResponse) => response.writeHead(404).end(`no such hook: ${SECRET}`)];
  const { world } = await worldWithWebhook((response) => answers.shift()?.(response));
  const issue = world.file();
  const refused = await world.settle();
  expect(refused.stderr).toContain('SLACK_WEBHOOK_URL answered with status 404');
  expect([issue.park, issue.posts.at(-1)]).toEqual(['agent_question', expect.stringContaining('May I post to')]);

  issue.reply('Go on.');
  const hung = await world.settle({ SLACK_TIMEOUT: '0.2' });
  expect(hung.stderr).toContain('SLACK_WEBHOOK_URL did not answer (TimeoutError)');
  expect([issue.labels, issue.pings.length]).toEqual([['in_review'], 1]);

  const mistyped = await world.start(['serve', '--once'], { SLACK_WEBHOOK_URL: `ftp://127.0.0.1/${SECRET}` }).exited;
  expect(mistyped).toMatchObject({ code: 1, stderr: expect.stringContaining('SLACK_WEBHOOK_URL is not valid') });

  const log = readFileSync(world.path('logs/orchestrator.log'), 'utf8');
  expect(JSON.stringify([refused, hung, mistyped, log, world.events(), issue.posts])).not.toContain(SECRET);
});
