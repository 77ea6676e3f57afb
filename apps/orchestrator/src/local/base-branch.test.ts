import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { BaseBranch } from './base-branch.ts';
import { openForge } from './forge.ts';
import { UsersClone } from './users-clone.ts';

const env = { PATH: process.env['PATH'], GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };

/** A clone with no remote, or with `flags` a clone of that one. Its path has to be quoted in a command. */
async function setUp(flags?: string) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "local's ")));
  const directory = join(root, 'mine');
  const run = (cwd: string, line: string) =>
    execFileSync('sh', ['-ec', line], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  const sh = (line: string) => run(directory, line);
  const identify = 'git config user.name Ann; git config user.email ann@example.com';
  run(root, `git init -qb main mine; cd mine; ${identify}; echo old > a.txt; git add .; git commit -qm Zero`);
  sh('echo a > a.txt; echo b > b.txt; git add .; git commit -qm Start');
  if (flags) {
    sh('git config uploadpack.allowFilter true');
    run(root, `mv mine origin; git clone -q ${flags} "file://$PWD/origin" mine; rm -rf origin; cd mine; ${identify}`);
  }
  const clone = await UsersClone.at(directory);
  const { forge, repo } = await openForge(join(root, 'data'), clone, undefined);
  onTestFinished(async () => {
    await forge.close();
    rmSync(root, { recursive: true, force: true });
  });
  const base = new BaseBranch(clone, forge, repo);
  await base.follow();
  const propose = async (files: Record<string, string> = { 'a.txt': 'new\n' }) => {
    const head = `work-${repo.pulls().length}`;
    await repo.commit(head, { files, message: 'Work' });
    return repo.createPull('orchestrator', { title: 'Work', head, base: repo.defaultBranch });
  };
  const merge = async (files?: Record<string, string>) => {
    const { number, headSha } = await propose(files);
    await base.merge(number, headSha);
    return headSha;
  };
  const obey = async () => {
    if (!('command' in base.standing)) throw new Error('There is no command to run.');
    run(root, base.standing.command);
    await base.follow();
  };
  const agree = async () => {
    expect(base.standing).toEqual({ kind: 'in_step' });
    expect(await repo.head('main')).toBe(sh('git rev-parse main'));
  };
  return { sh, repo, base, propose, merge, obey, agree };
}

test('LOCAL-2 the forge follows a commit, an amend and a reset, and says when the branch is gone', async () => {
  const { sh, base, agree } = await setUp();
  for (const move of ['commit --allow-empty -m One', 'commit --allow-empty --amend -m Two', 'reset --hard HEAD~2']) {
    sh(`git ${move}`);
    await base.follow();
    await agree();
  }
  sh('git branch -m trunk');
  await base.follow();
  expect(base.standing).toMatchObject({ kind: 'failing', message: expect.stringContaining('no longer has') });
  sh('git branch -m main');
  await base.follow();
  await agree();
});

describe('LOCAL-3 a merge', () => {
  test('fast-forwards around other uncommitted work, runs no hook, and stays undone if the user undoes it', async () => {
    const { sh, base, merge, agree } = await setUp();
    sh(`printf '#!/bin/sh\\ntouch hooked' > .git/hooks/post-merge; chmod +x .git/hooks/post-merge
      git config branch.main.mergeOptions --no-ff; git config merge.autoStash true
      echo staged >> b.txt; git add b.txt; echo loose >> b.txt; echo c > c.txt`);
    const sha = await merge();
    expect(sh('git rev-parse HEAD; cat a.txt; git status --short')).toBe(`${sha}\nnew\nMM b.txt\n?? c.txt`);
    expect(sh('git for-each-ref --format="%(refname)"')).toBe('refs/heads/main');
    await agree();

    sh('git reset --hard HEAD~1');
    await base.deliver();
    await agree();
    expect(sh('cat a.txt')).toBe('a');
  });

  test("takes in the user's latest commit first, and joins the two in their name", async () => {
    const { sh, base, propose, agree } = await setUp();
    const { number, headSha } = await propose();
    sh('echo mine > b.txt; git commit -qam Mine');
    await base.merge(number, headSha);
    await agree();
    expect(sh('git log -1 --format="%an: %s"; cat a.txt b.txt')).toBe('Ann: Merge "Work"\nnew\nmine');
  });

  test.each([
    ['an edit', 'echo mine > a.txt', 'uncommitted changes to a.txt'],
    ['a deletion', 'rm a.txt', 'uncommitted changes to a.txt'],
    ['an untracked file', 'echo mine > c.txt', 'uncommitted changes to c.txt'],
    ['an ignored file', 'echo c.txt > .git/info/exclude; echo mine > c.txt', 'c.txt'],
    ['a revert', 'git rev-parse HEAD > .git/REVERT_HEAD', 'under way'],
    ['a rebase', 'GIT_SEQUENCE_EDITOR="echo break >" git rebase -i HEAD', 'Git refused'],
  ])('leaves the clone alone when %s is in the way', async (_, work, cause) => {
    const { sh, base, merge } = await setUp();
    sh(work);
    const look = () => sh('git rev-parse HEAD main; git status --short --ignored; tail *.txt');
    const before = look();
    await merge({ 'a.txt': 'new\n', 'c.txt': 'new\n' });
    expect(base.standing).toMatchObject({ kind: 'behind', message: expect.stringContaining(cause) });
    expect(look()).toBe(before);
  });

  test('that had to wait moves nothing until it is asked for again', async () => {
    const { sh, base, merge, agree } = await setUp();
    sh('echo mine > a.txt');
    await merge();
    sh('git stash');
    await base.follow();
    expect(sh('cat a.txt')).toBe('a');
    await base.deliver();
    await agree();
  });

  test('is not lost when the user commits meanwhile, and the command that is shown joins the two', async () => {
    const { sh, repo, base, merge, obey, agree } = await setUp();
    sh('echo mine > a.txt; git config pull.ff only');
    const sha = await merge();
    sh('git checkout a.txt; echo mine > b.txt; git commit -qam Mine; git switch -c other');
    await base.deliver();
    expect([base.standing.kind, await repo.head('main')]).toEqual(['diverged', sha]);
    await obey();
    await agree();
    expect(sh('cat a.txt b.txt')).toBe('new\nmine');
  });

  test('moves only the ref while another branch is checked out, and follows the branch into a worktree', async () => {
    const { sh, merge, agree } = await setUp();
    sh('git switch -c other; echo mine > a.txt');
    await merge();
    await agree();
    sh('git worktree add ../second main');
    await merge({ 'a.txt': 'newer\n' });
    await agree();
    expect(sh('git branch --show-current; cat a.txt ../second/a.txt')).toBe('other\nmine\nnewer');
  });

  test('is refused for a head that was not the one read, and for a conflict', async () => {
    const { sh, repo, base, propose } = await setUp();
    const { number, head, headSha } = await propose();
    const next = await repo.commit(head, { files: { 'c.txt': 'c' }, message: 'More' });
    await expect(base.merge(number, headSha)).rejects.toMatchObject({ status: 409 });
    sh('echo mine > a.txt; git commit -qam Mine');
    await expect(base.merge(number, next)).rejects.toMatchObject({ status: 405 });
    expect(sh('git log -1 --format=%s')).toBe('Mine');
  });

  test('that the user makes with git is noticed', async () => {
    const { sh, repo, base, propose } = await setUp();
    const { number, head } = await propose();
    sh(`git pull --no-rebase "${repo.gitDirectory}" ${head}`);
    await base.follow();
    expect(repo.pull(number).merged).toBe(true);
  });

  test.each(['--depth=1', '--filter=blob:none'])('reaches a clone made with %s whose remote is gone', async (flags) => {
    const { sh, merge, base, agree } = await setUp(flags);
    sh('echo mine > b.txt; git commit -qam Mine');
    await base.follow();
    await merge();
    await agree();
    expect(sh('cat a.txt')).toBe('new');
  });
});

test('the base branch can change once nothing is open', async () => {
  const { sh, repo, base, merge } = await setUp();
  sh('git switch -c 1.10; git commit --allow-empty -m Next');
  const { number } = repo.createIssue('you', { title: 'Open' });
  await expect(base.changeTo('1.10')).rejects.toThrow('Work on main is still open: #1.');
  await expect(base.changeTo('nope')).rejects.toThrow('no commit on a branch "nope"');
  repo.editIssue('you', number, { state: 'closed' });
  await base.changeTo('1.10');
  expect(await merge()).toBe(sh('git rev-parse 1.10'));
});

test('the base branch cannot change while a merge has not reached the clone', async () => {
  const { sh, repo, base, merge } = await setUp();
  sh('git branch next; echo mine > a.txt');
  await merge();
  await expect(base.changeTo('next')).rejects.toThrow('A merge has not reached your clone.');
  expect(repo.defaultBranch).toBe('main');
});
