import { readFileSync } from 'node:fs';
import { verification, workFile, type AgentCall } from '@org/testing';
import { expect, test } from 'vitest';
import { deliveryWorld, fileEach, postsWith, pushTo, settledIssue, TO_THE_PING } from './delivering.ts';
import { atWrite, crash, inTurn } from './setup.ts';

const approving = (declaration: string) => `${declaration}\nVERDICT: APPROVED`;

test('EV-3 an approval counts only on evidence that passed, for this commit and every verify command', async () => {
  const world = await deliveryWorld({ settings: { VERIFY_COMMANDS: 'true' } });
  const declarations: Record<string, (call: AgentCall) => string> = {
    'declares no verification': () => '',
    malformed: (call) => verification(call, []),
    'a command that it ran failed': (call) =>
      verification(call, ['true', 'make']).replace(/0\nVERIFICATION: END/, '2\nVERIFICATION: END'),
    'written exactly so': (call) => verification(call, ['true ; true']),
    'another commit': (call) => verification(call).replace(/RUN \w+/, `RUN ${'a'.repeat(40)}`),
    'not current': () => `VERIFICATION: REUSED sha256:${'a'.repeat(64)}`,
  };
  const cases = fileEach(
    world,
    Object.entries(declarations).map(([cause, declare]) => ({
      cause,
      script: inTurn('validating', (call) => approving(declare(call))),
    })),
  );
  await world.settle();
  for (const { issue, cause } of cases) {
    expect([issue.labels, issue.park, issue.runs.length, issue.posts.at(-1)]).toEqual([
      ['workflow:validating'],
      'reviewer_unverified',
      2,
      expect.stringContaining(cause),
    ]);
  }
});

test.for(['tampered with', 'deleted', 'copied by a stranger', 'from other verify settings'])(
  'EV-6 EV-7 EV-13 evidence that is %s supports no approval',
  async (what) => {
    const world = await deliveryWorld();
    const issue = world.file();
    world.agents.script = inTurn('documenting', () => {
      const { id = 0, body = '' } =
        world.repo.comments(issue.pull.number).find((comment) => comment.body.includes('verification-artifact')) ?? {};
      if (what === 'tampered with') world.repo.editComment(id, body.replace('git diff --check', 'npm test'));
      if (what === 'deleted' || what.startsWith('copied')) world.repo.deleteComment(id);
      if (what.startsWith('copied')) world.repo.comment('stranger', issue.pull.number, body);
      if (what.startsWith('from')) issue.label('paused');
      return undefined;
    });
    await world.settle();
    if (what.startsWith('from')) issue.unlabel('paused');
    await world.settle(what.startsWith('from') ? { VERIFY_COMMANDS: 'true' } : {});
    expect([issue.runStages, issue.pings.length]).toEqual([[...TO_THE_PING, 'validating', 'documenting'], 1]);
    expect(postsWith(issue, 'verification-artifact')).toHaveLength(/^(deleted|copied)/.test(what) ? 1 : 2);
  },
);

test.for(['paused', 'closed'])(
  'EV-7 evidence is not posted on an issue that was %s while the daemon was down',
  async (what) => {
    const world = await deliveryWorld();
    const issue = world.file();
    atWrite(world, /PATCH .*verification-artifact/, () =>
      crash(world, () => (what === 'paused' ? issue.label('paused') : issue.edit({ state: 'closed' }))),
    );
    await world.settle();
    expect(issue.pullPosts).toHaveLength(1);
  },
);

test.for([
  { change: 'nothing', offered: true },
  { change: 'the tree', offered: false },
  { change: 'the verify settings', offered: false },
])(
  'EV-8 PROMPT-5 after a squash and a change of $change, the old evidence is offered: $offered',
  async ({ change, offered }) => {
    const world = await deliveryWorld();
    const issue = await settledIssue(world);
    const { tested, content } = issue.state['verification_evidence_current'] as Record<string, string>;
    expect(await world.repo.head(issue.branch)).not.toBe(tested);

    if (change === 'the tree') await pushTo(world, issue.branch);
    world.agents.script = inTurn('validating', () => approving(`VERIFICATION: REUSED sha256:${content}`));
    issue.relabel('workflow:validating');
    await world.settle({ VERIFY_TIMEOUT: change === 'the verify settings' ? '5' : '' });
    expect(issue.runs[3]?.prompt.includes(`already been run on ${tested}`)).toBe(offered);
    expect(issue.runs[3]?.prompt).toContain(`That report was written for ${tested}`);
    expect(issue.park).toBe(offered ? undefined : 'reviewer_unverified');
  },
);

test('EV-12 D13 verify commands run in order until one fails, which goes to the developer and spends a round', async () => {
  const world = await deliveryWorld();
  const [trace, file] = [world.path('trace'), workFile({ issue: 1 })];
  world.settings['VERIFY_COMMANDS'] = `echo "a;" >> ${trace}; grep -c fix ${file}\necho c >> ${trace}`;
  const issue = await settledIssue(world);
  expect(readFileSync(trace, 'utf8')).toBe('a;\na;\nc\n');
  expect(issue.runs[2]).toMatchObject({
    stage: 'fixing',
    prompt: expect.stringContaining(`\`grep -c fix ${file}\` failed with exit status 1`),
  });
  expect([issue.state['review_round'], issue.pings.length]).toEqual([1, 1]);
});

test.for([
  { command: 'sleep 600', park: 'verify_timeout' },
  { command: 'touch stray.txt', park: 'verify_dirty' },
  { command: 'git commit --allow-empty -qm sneaky', park: 'verify_head_changed' },
])('EV-12 `$command` parks as $park before any squash', async ({ command, park }) => {
  const world = await deliveryWorld({
    settings: { VERIFY_COMMANDS: command, VERIFY_TIMEOUT: park === 'verify_timeout' ? '0.2' : '' },
  });
  const issue = await settledIssue(world);
  expect([issue.park, await issue.subjects()]).toEqual([park, ['feat: add the work file']]);
  expect(issue.pullPosts.join()).not.toContain('approves');
});
