import { readdirSync, rmSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { BareRepository, type Origin } from '../model/bare-repository.ts';
import { pullsOf } from '../model/lookup.ts';
import type { RepositoryState } from '../model/records.ts';
import { gitDirectoryOf, initialState } from '../model/repositories.ts';
import { emptySite, nextId } from '../model/site.ts';
import { readDataFile, StoreError, writeDataFile } from './data-file.ts';
import type { Stored } from './format.ts';

/** Makes `directory`, whole or not at all, with one repository that starts as a copy of a branch. */
export async function createStore(directory: string, slug: string, origin: Origin): Promise<void> {
  const draft = `${directory}.new`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { recursive: true, mode: 0o700 });
  const sha = await new BareRepository(gitDirectoryOf(draft, slug)).copy(origin);
  const site = emptySite();
  const state = initialState(nextId(site, 'repository'), slug, origin.branch, sha);
  state.settings.private = true;
  writeDataFile(draft, { site, repositories: [state] });
  await rename(draft, directory);
}

/** Checks everything before it changes anything. The caller must be the store's only user. */
export async function openStore(directory: string): Promise<Stored> {
  const data = readDataFile(directory);
  for (const state of data.repositories) await checkGit(gitDirectoryOf(directory, state.slug), state);
  for (const { slug } of data.repositories) dropStaleLocks(gitDirectoryOf(directory, slug));
  // What a kill in the middle of a save leaves.
  for (const name of readdirSync(directory)) if (/^forge\.json\.\d+$/.test(name)) rmSync(join(directory, name));
  return data;
}

async function checkGit(path: string, state: RepositoryState): Promise<void> {
  const git = new BareRepository(path);
  const damage = (cause: string): StoreError => new StoreError('damaged', `${path} is damaged: ${cause}.`);
  const branches = await git.branches().catch((error: unknown) => {
    throw damage(`git cannot read it (${(error as Error).message.trim().split('\n').at(-1)})`);
  });
  if (!branches.some(({ name }) => name === state.defaultBranch)) throw damage(`it has no ${state.defaultBranch}`);
  const heads = pullsOf(state).flatMap((pull) => (pull.state === 'open' ? pull.headSha : []));
  for (const sha of [...branches.map((branch) => branch.sha), ...heads]) {
    if (!(await git.findCommit(sha))) throw damage(`the commit ${sha} is missing`);
  }
}

/** A git that was killed leaves its lock, which would refuse every later update of that ref. */
function dropStaleLocks(path: string): void {
  const refs = readdirSync(join(path, 'refs'), { recursive: true, encoding: 'utf8' }).map((name) => `refs/${name}`);
  for (const name of [...readdirSync(path), ...refs]) if (name.endsWith('.lock')) rmSync(join(path, name));
}
