import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { commit, OPERATOR, report, requestChanges, type Script } from '@org/testing';
import { expect, test } from 'vitest';
import { atWrite, crash, forever, inTurn, refusePushes, STRAIGHT_THROUGH, worldWith } from './setup.ts';

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');
const reportsIn = (posts: string[]) => posts.filter((post) => post.includes('developer-report:'));
const committing =
  (message: string): Script =>
  async (call) => (await commit(call, 'feat: x'), message);
const both =
  (a: Script, b: Script): Script =>
  (call) =>
    a(call) ?? b(call);

test.for([
  { by: OPERATOR, digestOf: 'My report.', park: undefined },
  { by: OPERATOR, digestOf: 'Another text.', park: 'report_undeliverable' },
  { by: 'stranger', digestOf: 'My report.', park: 'report_undeliverable' },
])(
  'REP-5 VERIFIED, for a comment by $by with the digest of "$digestOf", gives the park $park',
  async ({ by, digestOf, park }) => {
    const world = await worldWith();
    const issue = world.file();
    await world.settle();
    const { id } = world.repo.comment(by, issue.pull.number, 'My report.');
    issue.reply('There is a report on the pull request.');
    world.agents.script = inTurn(
      'fixing',
      () => `REPORT: VERIFIED ${world.forge.url}/acme/app/pull/2#issuecomment-${id} sha256:${sha256(digestOf)}`,
    );
    await world.settle();
    expect([issue.park, reportsIn(issue.pullPosts).length]).toEqual([park, 1]);
    expect(issue.runs[5]?.prompt.includes('My report.')).toBe(park ? undefined : true);
  },
);

test.for([
  { message: 'Done.', cause: 'there is none' },
  { message: report('x'.repeat(60_000)), cause: '60000 characters' },
  { message: report('See `<!--orchestrator-state`.'), cause: 'hidden markers' },
  { message: `${report()}\nBye.`, cause: 'text follows it' },
])(
  'REP-6 a commit whose report fails with "$cause" is not pushed, and a corrected report needs no commit',
  async ({ message, cause }) => {
    const world = await worldWith({ script: inTurn('implementing', committing(message), () => report('Corrected.')) });
    const issue = world.file();
    await world.settle();
    expect([issue.park, issue.posts.at(-1), await world.repo.head(issue.branch)]).toEqual([
      'report_undeliverable',
      expect.stringContaining(cause),
      undefined,
    ]);
    issue.reply('Write it again.');
    await world.settle();
    expect([reportsIn(issue.pullPosts), issue.pings.length]).toEqual([[expect.stringContaining('Corrected.')], 1]);
  },
);

test('REP-7 an owed report outlives a later park, and no ACK or older report stands in for it', async () => {
  const world = await worldWith({
    script: inTurn(
      'fixing',
      committing('Done.'),
      () => 'Which part?',
      () => 'ACK: all is well',
    ),
  });
  const issue = world.file();
  await world.settle();
  const parks = [];
  for (const reply of ['Change it.', 'Report, please.', 'All of it.']) {
    issue.reply(reply);
    await world.settle();
    parks.push(issue.park);
  }
  expect(parks).toEqual(['report_undeliverable', 'agent_question', 'report_undeliverable']);

  issue.relabel('workflow:validating');
  await world.settle();
  expect(issue.runs.slice(7).map(({ role }) => role)).toEqual(['developer', 'reviewer', 'developer']);
  expect(reportsIn(issue.pullPosts)).toHaveLength(2);
});

test('REP-8 REP-9 a report-only answer spends its round when the report lands, and goes on to review', async () => {
  const world = await worldWith({
    script: both(
      inTurn('validating', requestChanges),
      inTurn('fixing', () => report('Explained.')),
    ),
  });
  const issue = world.file();
  let before: unknown;
  atWrite(world, /POST .*Explained/, () => {
    before = [issue.state['review_round'], issue.state['change_request']];
    return { status: 502 };
  });
  await world.settle();
  expect(before).toEqual([0, expect.stringContaining('second line')]);
  expect([issue.state['review_round'], issue.runs[4]?.prompt, issue.pings.length]).toEqual([
    1,
    expect.stringContaining('Explained.'),
    1,
  ]);
  expect(new Set(reportsIn(issue.pullPosts).map((post) => /commit=\w+/.exec(post)?.[0])).size).toBe(1);
});

test.for(['repairing it', 'a reply'])(
  'REP-12 EV-13 a report that was edited stops the review until %s',
  async (remedy) => {
    const world = await worldWith();
    const issue = world.file();
    await world.settle();
    const { id = 0, body = '' } = world.repo.comments(issue.pull.number)[0] ?? {};
    world.repo.editComment(id, body.replace('Adds', 'Removes'));
    await world.settle();
    expect([issue.labels, issue.park, issue.runs.length]).toEqual([['workflow:validating'], 'report_changed', 4]);

    if (remedy === 'a reply') issue.reply('Write a new one.');
    else world.repo.editComment(id, body.replaceAll('\n', '\r\n'));
    await world.settle();
    expect([issue.park, issue.pings.length]).toEqual([undefined, 2]);
  },
);

test('REP-13 a saved report that cannot be read parks once', async () => {
  const world = await worldWith({ settings: { POLL_INTERVAL: '600' } });
  refusePushes(world);
  const issue = world.file();
  await world.settle();
  issue.editState({ candidate: { ...(issue.state['candidate'] as object), report: 7 } });
  await world.settle();
  await world.settle();
  expect(issue.posts.filter((post) => post.includes('report_record_damaged'))).toHaveLength(1);
});

test('REP-13 with the checkout dirty under a saved report, a reply gets a new report', async () => {
  const world = await worldWith();
  const issue = world.file();
  atWrite(world, /PATCH .*kind.{1,6}push/, () => writeFileSync(`${issue.worktree}/stray.txt`, 'x'));
  await world.settle();
  world.agents.script = inTurn('implementing', committing(report('With the stray file.')));
  issue.reply('Commit that too.');
  await world.settle();
  expect(reportsIn(issue.pullPosts)).toEqual([expect.stringContaining('With the stray file.')]);
});

test('REP-14 fixing with nothing unread pushes a stranded commit, and an unreadable checkout parks and heals', async () => {
  const world = await worldWith();
  const issue = world.file();
  await world.settle();
  await world.git(issue.worktree, 'commit', '--allow-empty', '-qm', 'fix: stranded');
  const link = readFileSync(`${issue.worktree}/.git`);
  writeFileSync(`${issue.worktree}/.git`, 'nonsense');
  issue.relabel('workflow:fixing');
  world.agents.script = inTurn('validating', () => report('Covers the stranded commit.'));
  world.start();
  await world.until(() => issue.park === 'stranded_unproved');

  writeFileSync(`${issue.worktree}/.git`, link);
  await world.until(() => issue.pings.length === 2);
  expect(issue.runStages.slice(4)).toEqual(['validating', 'validating', 'documenting']);
  expect(issue.pullPosts.join()).toContain('Squashed 2 commits');
});

test('PIN-8 a run whose checkout cannot be read parks, and its result is used once it can', async () => {
  const world = await worldWith();
  const issue = world.file();
  world.agents.script = inTurn('implementing', async (call) => {
    await commit(call, 'feat: x');
    await call.sh(`cp .git ${world.path('link')} && echo nonsense > .git`);
    return report();
  });
  world.start();
  await world.until(() => issue.park === 'unreadable_worktree');
  writeFileSync(`${issue.worktree}/.git`, readFileSync(world.path('link')));
  await world.until(() => issue.pings.length > 0);
  expect(issue.runStages).toEqual(STRAIGHT_THROUGH);
});

test('RUN-15 a commit left by a fix that timed out is pushed, and its report is asked for before any review', async () => {
  const world = await worldWith({ settings: { AGENT_TIMEOUT: '3' } });
  const reviews = inTurn('validating', requestChanges, () => report('Fixed, late.'));
  world.agents.script = both(
    reviews,
    inTurn('fixing', async (call) => (await commit(call, 'fix: x'), forever())),
  );
  const issue = world.file();
  await world.settle();
  expect(issue.runs.slice(3).map(({ role }) => role)).toEqual(['developer', 'developer', 'reviewer', 'developer']);
  expect([issue.state['review_round'], issue.pings.length]).toEqual([1, 1]);
});

test.for(['tampered with', 'deleted', 'copied by a stranger', 'from other verify settings'])(
  'EV-6 EV-13 evidence that is %s supports no approval',
  async (what) => {
    const world = await worldWith();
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
    expect([issue.runStages, issue.pings.length]).toEqual([[...STRAIGHT_THROUGH, 'validating', 'documenting'], 1]);
  },
);

test.for(['paused', 'closed'])(
  'EV-7 evidence is not posted on an issue that was %s while the daemon was down',
  async (what) => {
    const world = await worldWith();
    const issue = world.file();
    atWrite(world, /PATCH .*verification-artifact/, () =>
      crash(world, () => (what === 'paused' ? issue.label('paused') : issue.edit({ state: 'closed' }))),
    );
    await world.settle();
    expect(issue.pullPosts).toHaveLength(1);
  },
);

test('EV-10 a fix that a crash cut off with nothing to show parks, and is not launched again unasked', async () => {
  const world = await worldWith({ script: both(inTurn('validating', requestChanges), inTurn('fixing', forever)) });
  const issue = world.file();
  const daemon = world.start();
  await world.until(() => issue.runStages.includes('fixing'));
  await daemon.stop('SIGKILL');
  await world.settle();
  expect([issue.park, issue.runs.length]).toEqual(['agent_execution_failed', 4]);
  issue.reply('/orchestrator continue');
  await world.settle();
  expect(issue.pings).toHaveLength(1);
});

test.for(['the review', 'the handover'])(
  'EV-11 a park that somebody else records during %s is kept, and nothing happens under it',
  async (when) => {
    const world = await worldWith();
    const issue = world.file();
    const park = () => issue.editState({ awaiting_human: true, park_reason: 'their_own' });
    world.agents.script = inTurn('validating', (call) => {
      if (when === 'the review') park();
      else atWrite(world, /PATCH .*change_request/, () => crash(world, park));
      return requestChanges(call);
    });
    await world.settle();
    expect([issue.labels, issue.park, issue.runs.length, issue.pullPosts.length]).toEqual([
      ['workflow:validating'],
      'their_own',
      3,
      1,
    ]);
  },
);
