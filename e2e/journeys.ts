import {
  approve,
  commit,
  oneRoundOfChanges,
  OPERATOR,
  report,
  requestChanges,
  type IssueView,
  type Journey,
  type World,
} from '@org/testing';
import { expect } from 'vitest';
import { cli, usageLimitFor } from './setup.ts';

/** Filed, reviewed, changed on request, verified, squashed, documented, pinged, merged and done. */
export const issueToDone: Journey = {
  cli,
  script: oneRoundOfChanges,
  settings: { VERIFY_COMMANDS: 'test -d work' },
  async play(world) {
    const issue = world.file();
    await world.settle();
    expect(issue.pings).toHaveLength(1);
    await issue.merge();
    await world.settle();
    expect(issue.labels).toEqual(['done']);
  },
};

/** The journeys below skip what `issueToDone` covers, and so start at implementing and do not squash. */
const BRIEF = { DECOMPOSE: 'off', SQUASH_ON_APPROVAL: 'off' };

async function pinged(world: World, issue: IssueView, times: number, stages: string): Promise<void> {
  await world.settle();
  expect([issue.pings.length, issue.park, issue.runStages.join(' ')]).toEqual([times, undefined, stages]);
}

export const humanReview: Journey = {
  cli,
  settings: BRIEF,
  async play(world) {
    const issue = world.file();
    await world.settle();
    const comments = [{ path: 'work/issue-1.txt', line: 1, body: 'Say more here.' }];
    world.repo.review(OPERATOR, issue.pull.number, { event: 'REQUEST_CHANGES', body: 'Too short.', comments });
    await pinged(world, issue, 2, 'implementing validating documenting fixing validating documenting');
  },
};

export const editDuringReview: Journey = {
  cli,
  settings: BRIEF,
  async play(world) {
    const issue = world.file();
    world.agents.script = ({ role }) => (role === 'reviewer' ? void issue.edit({ body: 'Add two lines.' }) : undefined);
    await pinged(world, issue, 1, 'implementing validating validating validating documenting');
  },
};

export const questionAnswered: Journey = {
  cli,
  settings: BRIEF,
  script: ({ stage, resumed }) => (stage === 'implementing' && !resumed ? 'Which file?' : undefined),
  async play(world) {
    const issue = world.file();
    await world.settle();
    expect(issue.park).toBe('agent_question');
    issue.reply('Any file.');
    await pinged(world, issue, 1, 'implementing implementing validating documenting');
  },
};

export const redCi: Journey = {
  cli,
  settings: BRIEF,
  async play(world) {
    const issue = world.file();
    const run = async (branch: string, conclusion: 'success' | 'failure') =>
      world.repo.setCheckRun((await world.repo.head(branch)) ?? '', {
        name: 'test',
        status: 'completed',
        conclusion,
        log: 'expected 2 lines',
      });
    await run('main', 'success');
    await world.settle();
    await run(issue.branch, 'failure');
    await world.settle();
    await run(issue.branch, 'success');
    await pinged(world, issue, 1, 'implementing validating documenting fixing validating documenting');
  },
};

export const usageLimit: Journey = {
  cli,
  settings: BRIEF,
  async play(world) {
    const issue = world.file();
    world.agents.script = () => (issue.runs.length === 1 ? usageLimitFor(1) : undefined);
    await world.settle();
    await world.until(async () => (await world.settle(), issue.pings.length > 0));
    await pinged(world, issue, 1, 'implementing implementing validating documenting');
  },
};

export const reviewCapLifted: Journey = {
  cli,
  settings: { ...BRIEF, MAX_REVIEW_ROUNDS: '1' },
  async script(call) {
    if (call.stage === 'fixing') return (await commit(call, 'fix: as asked'), report('Fixed.'));
    return call.role === 'reviewer'
      ? call.prompt.includes('Fixed.')
        ? approve(call)
        : requestChanges(call)
      : undefined;
  },
  async play(world) {
    const issue = world.file();
    await world.settle();
    expect(issue.park).toBe('review_cap');
    issue.reply('/orchestrator add-review-rounds 1');
    await pinged(world, issue, 1, 'implementing validating fixing validating documenting');
  },
};
