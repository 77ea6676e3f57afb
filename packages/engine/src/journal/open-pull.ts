import { failedWith, type Pull } from '@org/github';
import { codeBlock } from '@org/prompts';
import type { Effect } from '@org/registry';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { NotYet } from '../not-yet.ts';
import { readPull, type PullReading } from '../snapshot/reading.ts';
import type { Ensure } from './ensure.ts';

/** Opens the branch's pull request, or adopts the one that it has. */
export function ensurePull(claimed: ClaimedIssue, { title, body }: Extract<Effect, { kind: 'open_pull' }>): Ensure {
  const { repo, branch } = claimed;

  const record = async (pull: PullReading): Promise<void> => {
    const { number } = pull.record;
    const { head: sha } = await claimed.git.remote();
    claimed.amend({ pull });
    claimed.stage([{ set: { pr_number: number, branch } }], [{ event: 'pr_opened', pr_number: number, branch, sha }]);
    claimed.log.info(`The pull request is #${number}.`);
  };

  return {
    async landed() {
      if (claimed.madeBranch) return false;
      const pulls = await repo.github.pullsFrom(branch);
      const { head } = await claimed.git.remote();
      // One that ended on this very commit is ours too: it was merged or closed while we were away.
      const found = pulls.find((pull) => pull.open) ?? pulls.find((pull) => pull.reportedHead === head);
      if (found) await record(await readPull(repo, found.number));
      return found !== undefined;
    },

    async act() {
      let created: Pull;
      try {
        created = await claimed.writes.send(() =>
          repo.github.createPull({
            title: repo.redact(title),
            body: repo.redact(body),
            head: branch,
            base: repo.baseBranch,
          }),
        );
      } catch (error) {
        if (!failedWith(error, 'refused')) throw error;
        if (/already exists/i.test(error.message)) throw new NotYet('the pull request does not show yet');
        return { park: 'pull_request_failed', why: codeBlock(error.message) };
      }
      return record({ record: created, comments: [], reviews: [], inline: [] });
    },
  };
}
