import { existsSync } from 'node:fs';
import { copyFile, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Git } from '@org/git';
import { createStore, startForge, StoreError, type Forge, type Repo } from '@org/local-forge';
import { nameOf } from './data-folder.ts';
import type { UsersClone } from './users-clone.ts';

/** The one person on the forge. */
export const YOU = 'you';
const OWNER = 'local';

export interface OpenForge {
  /** The data folder. */
  readonly folder: string;
  readonly forge: Forge;
  readonly repo: Repo;
  /** The daemon's own clone, so that its branches, worktrees and agents stay out of the user's. */
  readonly workClone: string;
}

/** Starts the forge of a data folder, which at the first start is filled from the user's clone. */
export async function openForge(folder: string, clone: UsersClone, base?: string): Promise<OpenForge> {
  const directory = join(folder, 'forge');
  const workClone = join(folder, 'clone');
  if (!existsSync(directory)) {
    if (existsSync(workClone)) throw refusal(folder, new StoreError('damaged', `${directory} is missing.`));
    const branch = await checkedBranch(clone, base ?? (await clone.currentBranch()));
    process.stderr.write(`Copying ${branch} to ${folder}.\n`);
    const origin = { path: clone.directory, branch, tipOnly: await clone.isPartial() };
    await createStore(directory, `${OWNER}/${nameOf(clone)}`, origin);
  }

  const opened = await start(folder, directory);
  // A kill may have come between git's part of a push or a merge and the record of it.
  await opened.repo.noticeMerges(YOU);
  if (!existsSync(workClone)) await makeWorkClone(folder, opened.repo, workClone);
  return opened;
}

/** Starts a copy of a data folder's forge, in `scratch`. The copy borrows its commits, so it is quickly made. */
export async function copyForge(folder: string, scratch: string): Promise<OpenForge> {
  const source = join(folder, 'forge');
  // First, since every commit that it names is in git by then.
  await copyFile(join(source, 'forge.json'), join(scratch, 'forge.json'));
  for (const name of await readdir(join(source, OWNER))) {
    await new Git(scratch).text([
      'clone',
      '--quiet',
      '--mirror',
      '--shared',
      join(source, OWNER, name),
      join(OWNER, name),
    ]);
  }
  const opened = await start(folder, scratch);
  // Nobody will ask this one twice.
  opened.forge.conditions.mergeableAfterReads = 0;
  return opened;
}

async function start(folder: string, directory: string): Promise<OpenForge> {
  const forge = await startForge({ directory, stored: true }).catch((error: unknown) => {
    throw error instanceof StoreError ? refusal(folder, error) : error;
  });
  const [repo] = forge.repositories();
  if (!repo) throw refusal(folder, new StoreError('damaged', `${directory} holds no repository.`));
  return { folder, forge, repo, workClone: join(folder, 'clone') };
}

export async function checkedBranch(clone: UsersClone, branch: string | undefined): Promise<string> {
  if (branch === undefined) throw new Error(`No branch is checked out in ${clone.directory}. Name one with --base.`);
  if (await clone.tip(branch)) return branch;
  throw new Error(`${clone.directory} has no commit on a branch "${branch}". Make one, or name another with --base.`);
}

/** Not by hard links: agents can write a clone's loose objects, and would reach the forge's through them. */
async function makeWorkClone(folder: string, repo: Repo, path: string): Promise<void> {
  const draft = `${path}.new`;
  await rm(draft, { recursive: true, force: true });
  const flags = ['--quiet', '--no-local', '--no-checkout', '--single-branch', '--template='];
  await new Git(folder).text(['clone', ...flags, repo.gitDirectory, draft]);
  await rename(draft, path);
}

function refusal(folder: string, { kind, message }: StoreError): Error {
  const fix =
    kind === 'newer'
      ? 'Upgrade orchestrator to open it.'
      : `Restore it from a backup, or move ${folder} away to start with no issues.`;
  return new Error(`${message} It has been left as it is. ${fix}`);
}
