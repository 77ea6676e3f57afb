import { existsSync, readFileSync, writeFileSync } from 'node:fs';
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

const humanReview: Journey = {
  cli,
  sparedSettles: 1,
  settings: BRIEF,
  async play(world) {
    const issue = world.file();
    await world.settle();
    const comments = [{ path: 'work/issue-1.txt', line: 1, body: 'Say more here.' }];
    world.repo.review(OPERATOR, issue.pull.number, { event: 'REQUEST_CHANGES', body: 'Too short.', comments });
    await pinged(world, issue, 2, 'implementing validating documenting fixing validating documenting');
  },
};

const editDuringReview: Journey = {
  cli,
  sparedSettles: 0,
  settings: BRIEF,
  async play(world) {
    const issue = world.file();
    world.agents.script = ({ role }) => (role === 'reviewer' ? void issue.edit({ body: 'Add two lines.' }) : undefined);
    await pinged(world, issue, 1, 'implementing validating validating validating documenting');
  },
};

const questionAnswered: Journey = {
  cli,
  sparedSettles: 0,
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

const redCi: Journey = {
  cli,
  sparedSettles: 1,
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

const usageLimit: Journey = {
  cli,
  sparedSettles: 0,
  settings: BRIEF,
  async play(world) {
    const issue = world.file();
    world.agents.script = () => (issue.runs.length === 1 ? usageLimitFor(1) : undefined);
    await world.settle();
    await world.until(async () => (await world.settle(), issue.pings.length > 0));
    await pinged(world, issue, 1, 'implementing implementing validating documenting');
  },
};

const reviewCapLifted: Journey = {
  cli,
  sparedSettles: 0,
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

const moveBase = (world: World, path: string) =>
  world.repo.commit('main', { files: { [path]: 'theirs\n' }, message: `Add ${path}` });
const FIRST = 'implementing validating documenting';
const REFRESHED = `${FIRST} validating validating documenting`;

/** An issue that has been pinged, and whose base has then moved. */
async function behind(world: World, path = 'other.txt'): Promise<IssueView> {
  const issue = world.file();
  await world.settle();
  await moveBase(world, path);
  return issue;
}

/** Acts once, when the daemon first sends a push, and then leaves that request to whoever was watching before. */
function atNextPush(world: World, act: () => Promise<unknown>): void {
  const { intercept } = world.forge;
  world.forge.intercept = async (request) => {
    if (request.kind === 'git' && request.write) {
      world.forge.intercept = intercept;
      await act();
    }
    return intercept?.(request);
  };
}

async function isOnBase(world: World, issue: IssueView): Promise<boolean> {
  return (await world.git(world.repo.gitDirectory, 'rev-list', `${issue.branch}..main`)) === '';
}

const cleanRebase: Journey = {
  cli,
  sparedSettles: 1,
  settings: BRIEF,
  async play(world) {
    const issue = await behind(world);
    await pinged(world, issue, 2, REFRESHED);
    expect(await isOnBase(world, issue)).toBe(true);
  },
};

const conflictResolved: Journey = {
  cli,
  sparedSettles: 1,
  settings: BRIEF,
  async play(world) {
    const issue = await behind(world, 'work/issue-1.txt');
    await pinged(world, issue, 2, `${FIRST} resolving_conflict validating validating documenting`);
    expect(await world.git(world.repo.gitDirectory, 'show', `${issue.branch}:work/issue-1.txt`)).toBe(
      'theirs\nfeat: add the work file',
    );
  },
};

const baseMovesMidRebase: Journey = {
  cli,
  sparedSettles: 1,
  settings: BRIEF,
  async play(world) {
    const issue = await behind(world);
    atNextPush(world, () => moveBase(world, 'another.txt'));
    await pinged(world, issue, 2, REFRESHED);
    expect(await isOnBase(world, issue)).toBe(true);
  },
};

const pushMidRebase: Journey = {
  cli,
  sparedSettles: 1,
  settings: BRIEF,
  async play(world) {
    const issue = await behind(world);
    atNextPush(world, () => world.repo.commit(issue.branch, { files: { 'mine.txt': 'mine' }, message: 'Mine' }));
    await pinged(world, issue, 2, REFRESHED);
    expect([await issue.subjects(), await isOnBase(world, issue)]).toEqual([['feat: add the work file', 'Mine'], true]);
  },
};

const mergedMidRebase: Journey = {
  cli,
  sparedSettles: 1,
  settings: BRIEF,
  async play(world) {
    const issue = await behind(world);
    atNextPush(world, () => issue.merge());
    await world.settle();
    expect([issue.labels, issue.runStages.join(' '), issue.pullPosts.join().includes('Rebased')]).toEqual([
      ['done'],
      FIRST,
      false,
    ]);
    expect([existsSync(issue.worktree), await world.repo.head(issue.branch)]).toEqual([false, undefined]);
    // These say whether the push arrived after the merge or never, and either is right.
    issue.editState({ implementing_published_lease: null, published_is_rewrite: null });
  },
};

const killedInGitRebase: Journey = {
  cli,
  sparedSettles: 1,
  settings: BRIEF,
  async play(world) {
    // A merge driver runs in the middle of `git rebase`. This one kills git and the daemon there, once.
    const [driver, stuck] = [world.path('driver'), world.path('stuck')];
    writeFileSync(
      driver,
      `#!/bin/sh\nif test -f .git && mkdir ${stuck} 2>/dev/null; then echo $PPID > ${stuck}/git; exec sleep 5; fi\nexec git merge-file "$@"\n`,
      { mode: 0o755 },
    );
    const issue = await behind(world, 'work/issue-1.txt');
    await world.git(world.clone, 'config', 'merge.slow.driver', `exec ${driver} %A %O %B`);
    await world.git(world.clone, 'config', 'merge.default', 'slow');

    const settled = world.settle();
    await world.until(() => existsSync(`${stuck}/git`) && readFileSync(`${stuck}/git`, 'utf8'), 300_000);
    const stopped = world.daemons.at(-1)?.stop('SIGKILL');
    process.kill(-Number(readFileSync(`${stuck}/git`, 'utf8')), 'SIGKILL');
    await Promise.all([stopped, settled]);
    await pinged(world, issue, 2, `${FIRST} resolving_conflict validating validating documenting`);
  },
};

export const steering = { humanReview, editDuringReview, questionAnswered, redCi, usageLimit, reviewCapLifted };

export const rebasing = {
  cleanRebase,
  conflictResolved,
  baseMovesMidRebase,
  pushMidRebase,
  mergedMidRebase,
  killedInGitRebase,
};
