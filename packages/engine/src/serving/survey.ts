import type { Base } from '@org/registry';
import { messageOf } from '@org/telemetry';
import { emit } from '../operator/events.ts';
import type { Repository } from '../repository.ts';

/** Shows a new tip of the base to the plugins that describe it. One that fails is logged, and changes nothing else. */
export async function survey(repo: Repository, sha: string): Promise<void> {
  const base: Base = {
    branch: repo.baseBranch,
    remote: repo.clone.options.remoteName,
    files: (folders) => repo.clone.history.files(sha, folders),
    setting: (wanted) => repo.settings.get(wanted),
  };
  for (const describe of repo.registry.surveys) {
    try {
      for (const event of await describe(base)) emit(repo, 0, event);
    } catch (error) {
      repo.log.channel('events').warn(`The base branch was not surveyed: ${messageOf(error)}`);
    }
  }
}
