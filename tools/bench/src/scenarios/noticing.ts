import { createHmac } from 'node:crypto';
import { OPERATOR } from '@org/testing';
import { withRig } from '../rig.ts';
import { median, type Scenario } from '../scenario.ts';
import { seedInReview } from '../seed.ts';
import { trafficOf } from '../traffic.ts';

const SECRET = 'the secret of the benchmark';
const DELIVERIES = 5;
const RESTING = 20;

async function deliver(url: string, repo: string, number: number): Promise<void> {
  const body = JSON.stringify({ repository: { full_name: repo }, sender: { login: OPERATOR }, issue: { number } });
  const signature = `sha256=${createHmac('sha256', SECRET).update(body).digest('hex')}`;
  const headers = { 'x-github-event': 'issues', 'x-hub-signature-256': signature };
  const reply = await fetch(url, { method: 'POST', headers, body });
  if (!reply.ok) throw new Error(`The delivery was answered ${reply.status}: ${await reply.text()}`);
}

export const noticing: readonly Scenario[] = [
  {
    name: 'webhook',
    title: 'A new issue, by webhook',
    run() {
      const settings = { POLL_INTERVAL: '3600', WEBHOOK_SECRET: SECRET, WEBHOOK_ADDRESS: '0' };
      return withRig({ latencyMs: 50, settings }, async (rig) => {
        const { world } = rig;
        const daemon = world.start();
        await rig.until(() => world.forge.requests.some(({ query }) => query.includes('state=closed')));
        const url = /webhooks at (\S+)/.exec(daemon.stderr)?.[1] ?? '';
        const [toWrite, toAgent] = [[] as number[], [] as number[]];
        for (let round = 0; round < DELIVERIES; round++) {
          const issue = world.file();
          const began = performance.now();
          await deliver(url, issue.repo.slug, issue.number);
          await rig.until(() => issue.stateComment);
          toWrite.push(performance.now() - began);
          await rig.until(() => issue.runs.length > 0);
          toAgent.push(performance.now() - began);
          await rig.until(() => issue.pings.length > 0);
        }
        const figures = [
          { name: 'Delivery to the first write', value: median(toWrite), unit: 'ms', target: 1000 },
          { name: 'Delivery to the first agent', value: median(toAgent), unit: 'ms' },
        ];
        return { figures, requests: rig.takeRequests() };
      });
    },
  },
  {
    name: 'unseen',
    title: `A deleted report, among ${RESTING} issues in review`,
    run: () =>
      withRig({ settings: { POLL_INTERVAL: '0.2' } }, async (rig) => {
        const { world } = rig;
        const issues = await seedInReview(world, world.repo, RESTING);
        await world.settle();
        await rig.serve();
        await rig.polls(20);
        // The issue that was looked at last has the longest to wait for its next turn.
        const looked = rig.takeRequests().findLast(({ path }) => /\/issues\/\d+$/.test(path))?.path;
        const issue = issues.find(({ number }) => looked?.endsWith(`/${number}`));
        const [report] = issue ? world.repo.comments(issue.pull.number) : [];
        if (!issue || !report) throw new Error('No issue was looked at.');
        await rig.polls(2);
        world.repo.deleteComment(report.id);
        rig.takeRequests();
        await rig.until(() => world.forge.requests.some(({ write }) => write));
        const requests = rig.takeRequests();
        const name = 'Polls until it is noticed';
        return { figures: [{ name, value: trafficOf(requests).polls, target: 2 * RESTING }], requests };
      }),
  },
];
