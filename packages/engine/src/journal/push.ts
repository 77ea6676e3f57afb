import { codeBlock } from '@org/prompts';
import { timestamp, type Checkout, type Effect } from '@org/registry';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { moveCheckout } from '../jobs/move-checkout.ts';
import type { Ensure } from './ensure.ts';

type Push = Extract<Effect, { kind: 'push' }>;

/** Whether the checkout is clean, and on the commit to push or the one that it rewrites. */
export function standsOn({ head, dirty, offBranch }: Checkout, { sha, from }: Pick<Push, 'sha' | 'from'>): boolean {
  return (head === sha || head === from) && dirty.length === 0 && !offBranch;
}

/** Pushes one exact commit, leased to the head that it was decided on. The local branch follows only afterwards. */
export function ensurePush(claimed: ClaimedIssue, push: Push): Ensure {
  const { sha, from, lease } = push;
  const { repo, branch, worktree } = claimed;

  const record = async (): Promise<void> => {
    const checkout = from && from !== sha ? await worktree.inspect() : undefined;
    if (from && checkout?.head === from && standsOn(checkout, push)) await moveCheckout(claimed, from, sha);
    claimed.git.levelWith(sha);
    if (claimed.state.implementing_published_sha === sha) return;
    const at = timestamp(repo.github.client.serverNow());
    const published = { implementing_published_sha: sha, implementing_published_lease: lease ?? null };
    const isOnOthers = lease !== undefined && lease !== claimed.state.implementing_published_sha;
    claimed.stage([
      {
        set: {
          branch,
          ...published,
          ...(isOnOthers && { others_head_sha: lease }),
          implementing_published_at: at,
          published_is_rewrite: !claimed.state.candidate?.has_work,
        },
      },
    ]);
  };

  return {
    async landed() {
      const there = (await claimed.git.remote()).head === sha;
      if (!there) claimed.git.forgetCheckout();
      await (there ? record() : Promise.all([claimed.recheck(), claimed.git.checkout()]));
      return there;
    },

    async act() {
      if (!standsOn(await claimed.git.checkout(), push)) return { why: 'the checkout has changed' };
      const result = await claimed.writes.send(() => repo.clone.remote.push(branch, sha, lease));
      if (result.kind === 'moved') return { why: 'somebody else pushed to the branch' };
      if (result.kind === 'refused') {
        const park = claimed.state.candidate?.if_refused ?? 'push_failed';
        const kept = `The commits are safe on \`${branch}\` in \`${worktree.directory}\`.`;
        return { park, why: `${codeBlock(repo.redact(result.cause))}\n\n${kept}` };
      }
      claimed.madeBranch = lease === undefined;
      repo.branches.note(branch, sha);
      await repo.clone.track(branch, sha);
      await record();
      // A push takes time, in which the pull request may have been merged, or the base may have moved again.
      await Promise.all([claimed.git.prefetch(), claimed.recheck()]);
      // What GitHub says of merging may still be about the head before.
      const { pull } = claimed.reading;
      if (pull) claimed.amend({ pull: { ...pull, record: { ...pull.record, mergeable: undefined, behind: false } } });
      claimed.log.channel('git_plumbing').info(`Pushed ${sha.slice(0, 7)} to ${branch}.`);
      return standsOn(await claimed.git.checkout(), push) ? undefined : { why: 'the checkout changed during the push' };
    },
  };
}
