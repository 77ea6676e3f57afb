import { failedWith, sameName, type GitHubClient, type LabelDefinition } from '@org/github';
import { messageOf } from '@org/telemetry';
import { bareStages, isLeftByPredecessor } from '../moving-over/labels.ts';
import type { Repository } from '../repository.ts';
import { bareSpelling } from '../snapshot/labels.ts';

/** GitHub allows 500 creations an hour, which the labels of many new repositories must not take from the work. */
const REPOSITORIES_AT_ONCE = 6;
const THEN_EVERY_MS = 10 * 60_000;

const turnsTaken = new WeakMap<GitHubClient, number>();

/** Makes our labels exist, now or later. Adding a label creates it anyway, only without its colour, so nothing waits for this. */
export async function bootstrapLabels(repo: Repository, present: readonly string[]): Promise<void> {
  const { github, registry, paced, log, slug } = repo;
  if (registry.labels().every(({ name }) => present.some((label) => sameName(label, name)))) return;
  const turn = (turnsTaken.get(github.client) ?? 0) + 1;
  turnsTaken.set(github.client, turn);
  if (!paced || turn <= REPOSITORIES_AT_ONCE) return createMissing(repo, present);

  const later = async (): Promise<void> => createMissing(repo, await github.labels());
  const complain = (error: unknown): void => log.about(slug).warn(`Labels were not created. ${messageOf(error)}`);
  setTimeout(() => void later().catch(complain), (turn - REPOSITORIES_AT_ONCE) * THEN_EVERY_MS).unref();
}

async function createMissing(repo: Repository, present: readonly string[]): Promise<void> {
  const find = (name = ''): string | undefined => present.find((label) => sameName(label, name));
  for (const label of repo.registry.labels().filter(({ name }) => !find(name))) {
    try {
      await bringAbout(repo, label, find(bareSpelling(label.name)));
    } catch (error) {
      if (!failedWith(error, 'refused', 'gone', 'unreachable')) throw error;
      // Another host that starts just now has made it.
      if (error.message.includes('already_exists')) continue;
      repo.log.about(repo.slug).warn(`The label ${label.name} may not have been created. ${error.message}`);
    }
  }
}

async function bringAbout(repo: Repository, label: LabelDefinition, bare: string | undefined): Promise<void> {
  if (bare !== undefined && (await isOnlyOurs(repo, bare))) await repo.github.renameLabel(bare, label.name);
  else await repo.github.createLabel(label);
}

/** A bare label may be the repository's own. It is ours only if it is in use, and only on issues that say so. */
async function isOnlyOurs(repo: Repository, bare: string): Promise<boolean> {
  const bearers = await repo.github.issues({ state: 'all', labels: bare });
  for (const record of bearers)
    if (bareStages(repo, record).length === 0 || !(await isLeftByPredecessor(repo, record))) return false;
  return bearers.length > 0;
}
