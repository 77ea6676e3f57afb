import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startForge } from '@org/local-forge';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CHECKOUT, INSTALL_MS, npm, outside, pack, run, typeCheck } from './outside.ts';

vi.setConfig({ testTimeout: INSTALL_MS });
const folder = outside();

/** Installs a package from its tarball, checks what all must have, and leaves its example in the new project. */
async function projectWith(name: string, ...others: string[]): Promise<string> {
  const cwd = folder(name);
  await npm(cwd, 'install', await pack(join(CHECKOUT, 'packages', name), folder('tarballs')), ...others);
  const installed = join(cwd, 'node_modules/@org', name);
  expect(readdirSync(join(cwd, 'node_modules/@org'))).toEqual([name]);
  for (const file of ['README.md', 'example.mjs', 'package.json', 'dist/index.js', 'dist/index.d.ts']) {
    const words = readFileSync(join(installed, file), 'utf8').match(/.*(orchestrator|workflow|agent).*/gi);
    expect(words, `${file} knows of the product`).toBeNull();
  }
  copyFileSync(join(installed, 'example.mjs'), join(cwd, 'example.mjs'));
  return cwd;
}

test('@org/pinned-state works alone, with types that take a real Octokit', async () => {
  const { devDependencies } = JSON.parse(readFileSync(join(CHECKOUT, 'packages/pinned-state/package.json'), 'utf8'));
  const cwd = await projectWith('pinned-state', `@octokit/core@${devDependencies['@octokit/core']}`);
  const forge = await startForge({ directory: folder('forge') });
  onTestFinished(() => forge.close());
  (await forge.addRepository('acme/app', { files: { a: 'a' } })).createIssue('ann', { title: 'Count' });

  const env = { GITHUB_TOKEN: forge.addUser('bot'), GITHUB_API_URL: forge.apiUrl };
  for (const count of [1, 2]) {
    expect(await run(cwd, ['node', 'example.mjs', 'acme', 'app', '1'], env)).toBe(`This was run ${count}.\n`);
  }

  folder('pinned-state', {
    'typed.mts': `
      import { Octokit } from '@octokit/core';
      import { octokitStore, PinnedComment } from '@org/pinned-state';
      const store = octokitStore(new Octokit(), { owner: 'a', repo: 'b', issue: 1, author: 'bot' });
      // @ts-expect-error Only numbers can be added.
      await new PinnedComment('tool', store).commit({ state: {} }, [{ add: { runs: 'one' } }]);`,
  });
  expect(await typeCheck(cwd, 'typed.mts')).toBe('');
});

test('@org/git-worktrees works alone, with types', async () => {
  const cwd = await projectWith('git-worktrees');
  expect(await run(cwd, ['node', 'example.mjs'])).toBe('Not committed: notes.txt\nStill there: false\n');

  folder('git-worktrees', {
    'typed.mts': `
      import { Clone } from '@org/git-worktrees';
      const clone = new Clone({ directory: '.', remoteName: 'origin', identity: { name: 'a', email: 'b' } });
      // @ts-expect-error There may be no head.
      const head: string = (await clone.worktree('tree').inspect()).head;`,
  });
  expect(await typeCheck(cwd, 'typed.mts')).toBe('');
});
