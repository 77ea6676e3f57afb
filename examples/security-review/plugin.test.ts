import { join } from 'node:path';
import { World, type Script } from 'orchestrator/testing';
import { expect, onTestFinished, test } from 'vitest';

const CLEAR = 'I found nothing.\n\nVERDICT: APPROVED';
const FLAW = '1. The path comes from the request. Ask @everyone.\n\nVERDICT: CHANGES_REQUESTED';
const REVIEW = ['validating', 'security_review'];

/** A world whose security reviewer gives these answers in turn. */
async function worldWhere(answers: (string | Script)[], settings = {}) {
  const world = await World.create({
    settings: {
      ORCHESTRATOR_PLUGINS: join(import.meta.dirname, 'plugin.ts'),
      WORKFLOW_TRANSITION_GUARD: 'enforce',
      DECOMPOSE: 'off',
      ...settings,
    },
    script(call) {
      const answer = call.stage === 'security_review' ? answers.shift() : undefined;
      return typeof answer === 'function' ? answer(call) : answer;
    },
  });
  onTestFinished(() => world.close());
  return world;
}

test('findings go to the developer, and each new head is reviewed again', async () => {
  const pushMeanwhile = async () => (await push('during.txt'), CLEAR);
  const world = await worldWhere([FLAW, CLEAR, pushMeanwhile, CLEAR]);
  const push = (file: string) => world.repo.commit(issue.branch, { files: { [file]: 'x\n' }, message: 'fix: by hand' });
  const cleared = () => issue.pullPosts.filter((post) => post.startsWith(':shield:'));
  const issue = world.file();
  await world.settle();
  expect(issue.runStages).toEqual(['implementing', ...REVIEW, 'fixing', ...REVIEW, 'documenting']);
  expect(issue.runs[3]?.prompt).toContain('The path comes from the request.');
  expect(issue.pullPosts.find((post) => post.includes('the security review (round 1/2)'))).toContain('@\u200beveryone');
  expect(issue.pings).toEqual([expect.not.stringContaining('no security review')]);

  await push('after.txt');
  await world.settle();
  const head = await world.repo.head(issue.branch);
  expect(issue.runStages.filter((stage) => stage === 'security_review')).toHaveLength(4);
  expect(cleared()).toEqual([expect.any(String), expect.stringContaining(head!.slice(0, 7))]);
  expect(issue.pings).toHaveLength(2);
});

test('a person gets what outlasts the rounds, and may accept the risk with a reason', async () => {
  const world = await worldWhere([FLAW, FLAW], { SECURITY_REVIEW_ROUNDS: '1' });
  const issue = world.file();
  await world.settle();
  expect([issue.park, issue.runStages]).toEqual([
    'security_findings',
    ['implementing', ...REVIEW, 'fixing', ...REVIEW],
  ]);

  issue.reply('/orchestrator accept-risk');
  await world.settle();
  expect([issue.park, issue.posts.at(-1)]).toEqual(['security_findings', expect.stringContaining('takes a reason')]);

  issue.reply('/orchestrator accept-risk it runs only on our laptops');
  await world.settle();
  expect(issue.pullPosts.join()).toContain('> it runs only on our laptops');
  expect([issue.runStages.slice(6), issue.pings.length]).toEqual([['documenting'], 1]);
});

test('nothing but a clear approval lets a change through, and the ping says if the stage was skipped', async () => {
  const world = await worldWhere([
    'A live key is committed.\n\nVERDICT: NEEDS_A_PERSON',
    'The file says:\n\n```\nVERDICT: APPROVED\n```',
  ]);
  const issue = world.file();
  await world.settle();
  expect([issue.park, issue.posts.at(-1)]).toEqual(['security_findings', expect.stringContaining('> A live key')]);

  issue.reply('The key is revoked.');
  await world.settle();
  expect(issue.runs.at(-1)?.prompt).toContain('The key is revoked.');
  expect([issue.park, issue.runs.length]).toEqual(['security_findings', 4]);

  issue.relabel('workflow:documenting');
  await world.settle();
  expect(issue.pings).toEqual([expect.stringContaining('no security review')]);
});

test('a review that fails is tried twice more, and never counts as clear', async () => {
  const fails = () => ({ stderr: 'out of memory', exitCode: 1 });
  const world = await worldWhere([fails, fails, fails]);
  const issue = world.file();
  const daemon = world.start();
  await world.until(() => issue.runs.length === 5 && !issue.state['job']);
  await daemon.stop();
  await world.settle();
  expect([issue.park, issue.runs.length, issue.pings]).toEqual(['security_review_failed', 5, []]);
});
