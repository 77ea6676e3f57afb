import { readFileSync } from 'node:fs';
import { approve, OPERATOR, report, requestChanges, verification, workFile, type AgentCall } from '@org/testing';
import { expect, test } from 'vitest';
import { inTurn, STRAIGHT_THROUGH, worldWith } from './setup.ts';

const approving = (declaration: string) => `${declaration}\nVERDICT: APPROVED`;

test.for<{ what: string; reply: (call: AgentCall) => string }>([
  { what: 'no declaration', reply: () => approving('') },
  {
    what: 'a failed command',
    reply: (call) =>
      approving(verification(call, ['true', 'make']).replace(/0\nVERIFICATION: END/, '2\nVERIFICATION: END')),
  },
  { what: 'a verify command spelt otherwise', reply: (call) => approving(verification(call, ['true ; true'])) },
  {
    what: 'another commit',
    reply: (call) => approving(verification(call).replace(/RUN \w+/, `RUN ${'a'.repeat(40)}`)),
  },
  { what: 'evidence that it was not given', reply: () => approving(`VERIFICATION: REUSED sha256:${'a'.repeat(64)}`) },
])('EV-3 an approval with $what does not count', async ({ reply }) => {
  const world = await worldWith({ script: inTurn('validating', reply), settings: { VERIFY_COMMANDS: 'true' } });
  const issue = world.file();
  await world.settle();
  expect([issue.labels, issue.park, issue.runs.length]).toEqual([['workflow:validating'], 'reviewer_unverified', 3]);
});

test('D6 a verdict that is only quoted is no verdict', async () => {
  const world = await worldWith({
    script: inTurn('validating', (call) => `${verification(call)}\n\n> VERDICT: APPROVED`),
  });
  const issue = world.file();
  await world.settle();
  expect(issue.park).toBe('reviewer_no_verdict');
});

test('EV-9 a change request needs no evidence, and keeps the checks that failed', async () => {
  const world = await worldWith();
  const replies = [
    () => 'Rename it.\nVERDICT: CHANGES_REQUESTED',
    (call: AgentCall) => requestChanges(call).replace('EXIT: 0', 'EXIT: 1\nassertion failed'),
    approve,
  ];
  world.agents.script = (call) => (call.role === 'reviewer' ? replies.shift()?.(call) : undefined);
  const issue = world.file();
  await world.settle();
  expect(issue.runStages.slice(2)).toEqual([
    'validating',
    'fixing',
    'validating',
    'fixing',
    'validating',
    'documenting',
  ]);
  expect(issue.runs[5]?.prompt).toMatch(/`git diff --check` failed with exit status 1[^]*assertion failed/);
  expect(issue.pullPosts.filter((post) => post.includes('Verification failed'))).toHaveLength(1);
});

test.for(['head', 'requirements'])('EV-1 a verdict is not used if the %s changed during the review', async (what) => {
  const world = await worldWith();
  const issue = world.file();
  world.agents.script = inTurn('validating', async (call) => {
    if (what === 'head') await world.repo.commit(issue.branch, { files: { 'theirs.txt': 'x' }, message: 'Theirs' });
    else issue.edit({ title: 'Add another file' });
    return requestChanges(call, 'About the old one.');
  });
  await world.settle();
  expect(issue.runs.filter(({ role }) => role === 'reviewer')).toHaveLength(2);
  expect([issue.pullPosts.join().includes('About the old one.'), issue.pings.length]).toEqual([false, 1]);
});

test('EV-1 EV-14 EV-15 a new report on the same head gets a new review, a new docs pass and a new ping', async () => {
  const world = await worldWith({ script: inTurn('fixing', () => report('Now with the reason.')) });
  const issue = world.file();
  await world.settle();
  const head = await world.repo.head(issue.branch);
  issue.reply('Why this way?');
  await world.settle();
  expect(issue.runStages).toEqual([...STRAIGHT_THROUGH, 'fixing', 'validating', 'documenting']);
  expect([await world.repo.head(issue.branch), issue.pings.length]).toEqual([head, 2]);
  expect(issue.runs.at(-1)?.prompt).toContain('`plans/`');
});

test.for([
  { change: 'nothing', offered: true },
  { change: 'the tree', offered: false },
  { change: 'the verify settings', offered: false },
])(
  'EV-8 PROMPT-5 after a squash and a change of $change, the old evidence is offered: $offered',
  async ({ change, offered }) => {
    const world = await worldWith();
    const issue = world.file();
    await world.settle();
    const { tested, content } = issue.state['verification_evidence_current'] as Record<string, string>;
    expect(await world.repo.head(issue.branch)).not.toBe(tested);

    if (change === 'the tree')
      await world.repo.commit(issue.branch, { files: { 'theirs.txt': 'x' }, message: 'Theirs' });
    world.agents.script = inTurn('validating', () => approving(`VERIFICATION: REUSED sha256:${content}`));
    issue.relabel('workflow:validating');
    await world.settle({ VERIFY_TIMEOUT: change === 'the verify settings' ? '5' : '' });
    expect(issue.runs[4]?.prompt.includes(`already been run on ${tested}`)).toBe(offered);
    expect(issue.park).toBe(offered ? undefined : 'reviewer_unverified');
  },
);

test('EV-12 D13 verify commands run in order until one fails, which goes to the developer and spends a round', async () => {
  const world = await worldWith();
  const [trace, file] = [world.path('trace'), workFile({ issue: 1 })];
  world.settings['VERIFY_COMMANDS'] = `echo "a;" >> ${trace}; grep -c fix ${file}\necho c >> ${trace}`;
  const issue = world.file();
  await world.settle();
  expect(readFileSync(trace, 'utf8')).toBe('a;\na;\nc\n');
  expect(issue.runs[3]).toMatchObject({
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
  const world = await worldWith({
    settings: { VERIFY_COMMANDS: command, VERIFY_TIMEOUT: park === 'verify_timeout' ? '0.2' : '' },
  });
  const issue = world.file();
  await world.settle();
  expect([issue.park, await issue.subjects()]).toEqual([park, ['feat: add the work file']]);
  expect(issue.pullPosts.join()).not.toContain('approves');
});

test('EV-15 a pull request that is blocked only by required reviews is pinged', async () => {
  const world = await worldWith();
  world.repo.settings.requiredReviews = 1;
  const issue = world.file();
  await world.settle();
  await world.settle();
  expect([issue.pings.length, issue.park]).toEqual([1, undefined]);
  await expect(issue.merge()).rejects.toThrow(/review/i);
});

test('EV-15 a standing request for changes holds the ping until it is lifted', async () => {
  const world = await worldWith({ settings: { PR_REF_IN_SUBJECT: 'off' } });
  const issue = world.file();
  world.agents.script = inTurn(
    'documenting',
    () => void world.repo.review(OPERATOR, issue.pull.number, { event: 'REQUEST_CHANGES' }),
  );
  await world.settle();
  expect([issue.labels, issue.pings]).toEqual([['in_review'], []]);

  world.repo.review(OPERATOR, issue.pull.number, { event: 'APPROVE' });
  await world.settle();
  expect(issue.pings).toHaveLength(1);
});

test('EV-15 a head moved to in_review by hand is pinged only once a person approves it', async () => {
  const world = await worldWith({ script: inTurn('validating', () => 'Hmm.') });
  const issue = world.file();
  await world.settle();
  issue.relabel('in_review');
  await world.settle();
  expect([issue.park, issue.pings]).toEqual([undefined, []]);

  world.repo.review(OPERATOR, issue.pull.number, { event: 'APPROVE' });
  await world.settle();
  expect(issue.pings).toHaveLength(1);
});
