import { existsSync } from 'node:fs';
import type { Problem, Settings } from '@org/config';
import { sameName } from '@org/github';
import { messageOf } from '@org/telemetry';
import { topOf, slugOf, defaultBranchOf } from '../../clones.ts';
import { mendFirst, UsageError } from '../../refusals.ts';
import { parseRepos, type RepoEntry } from '../../repos.ts';
import { expandPath } from '../../setting-kinds.ts';
import { BASE_BRANCH, REMOTE_NAME, REPO, REPOS, TARGET_REPO_ROOT } from '../../settings.ts';
import { singleEntry } from '../../targets.ts';
import type { Flags } from './flags.ts';

/** What `REPOS` takes the place of. */
export const SINGLE_REPOSITORY = [REPO, TARGET_REPO_ROOT, BASE_BRANCH, REMOTE_NAME].map(({ name }) => name);

export interface Repositories {
  /** The one being set up. */
  readonly entry: RepoEntry;
  readonly others: readonly RepoEntry[];
  readonly isNew: boolean;
  /** The new value of `REPOS`, unless the settings say the same already. */
  readonly listing?: string;
}

/** Finds the clone's repository, and its place among those that are served already. */
export async function findRepositories(settings: Settings, flags: Flags): Promise<Repositories> {
  const directory = expandPath(flags.clone ?? '.');
  const clone = existsSync(directory) ? await topOf(directory) : undefined;
  if (!clone) throw new UsageError(`${directory} is not in a git clone. Run this in one, or give --clone <path>.`);
  const served = await servedBy(settings);
  const here = served.find((one) => expandPath(one.clone) === clone);
  // These describe the current clone only as long as the settings name no other.
  const loose = served.length === 0 ? settings : undefined;

  const remote = flags.remote ?? here?.remote ?? loose?.get(REMOTE_NAME) ?? 'origin';
  const slug = flags.repo ?? (flags.remote ? undefined : here?.slug) ?? (await slugOf(clone, remote));
  if (!slug) {
    throw new UsageError(`The remote "${remote}" of ${clone} names no repository. Give --remote or --repo.`);
  }
  const known = served.find((one) => sameName(one.slug, slug));
  if (here && here !== known) {
    throw new Error(`${clone} is the clone of ${here.slug} in the settings. Make another for ${slug}.`);
  }
  if (known && !here && flags.clone === undefined) {
    throw new Error(`${known.slug} is served from ${known.clone}. To move it here, give --clone .`);
  }
  const meant = loose?.get(REPO);
  if (meant && !sameName(meant, slug)) {
    throw new Error(`REPO is ${meant}, with no clone. Run orchestrator init in the clone of ${meant} first.`);
  }
  const baseBranch =
    flags.base ?? known?.baseBranch ?? loose?.get(BASE_BRANCH) ?? (await defaultBranchOf(clone, remote));
  // Branches and folders are named by the first spelling.
  const entry = { ...known, slug: known?.slug ?? slug, clone: here?.clone ?? clone, baseBranch, remote };

  const all = known ? served.map((one) => (one === known ? entry : one)) : [...served, entry];
  const isSame = known && lineOf(known) === lineOf(entry) && settings.get(REPOS);
  const others = served.filter((one) => one !== known);
  return { entry, others, isNew: !known, listing: isSame ? undefined : listingOf(all) };
}

async function servedBy(settings: Settings): Promise<RepoEntry[]> {
  const listed = settings.get(REPOS);
  if (listed || !settings.get(TARGET_REPO_ROOT)) return listed ?? [];
  const problems: Problem[] = [];
  const entries = await singleEntry(settings, problems);
  mendFirst(problems);
  return entries;
}

function lineOf({ slug, clone, baseBranch, remote, limit }: RepoEntry): string {
  const optional = limit === undefined ? [remote].filter((name) => name !== 'origin') : [remote, limit];
  return [slug, clone, baseBranch, ...optional].join('|');
}

function listingOf(entries: readonly RepoEntry[]): string {
  const fields = entries.flatMap(({ clone, baseBranch, remote }) => [clone, baseBranch, remote]);
  const odd = fields.find((field) => /[|;\n]|\s$/.test(field));
  if (odd) throw new Error(`REPOS cannot hold "${odd}", which has a | or a ; or ends in a space. Rename it.`);
  const listing = entries.map(lineOf).join('; ');
  try {
    parseRepos(listing);
  } catch (error) {
    throw new UsageError(`That is no repository to serve: ${messageOf(error)}.`);
  }
  return listing;
}
