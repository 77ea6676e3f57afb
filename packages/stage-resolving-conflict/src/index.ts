import { afterRebase, offer, offerRewrite, pendingReport, RETRYABLE, short, stoppedShort, untidy } from '@org/delivery';
import { codeBlock, conflictPrompt, paragraphs, quote, readDeveloperReply } from '@org/prompts';
import {
  definePlugin,
  defineStage,
  job,
  plan,
  setting,
  wait,
  type AgentRun,
  type Issue,
  type Plan,
} from '@org/registry';

const MAX_CONFLICT_ROUNDS = setting.count(
  'MAX_CONFLICT_ROUNDS',
  3,
  'Conflicts that are resolved before a person is called.',
  1,
);

const resolvingConflict = defineStage({
  name: 'resolving_conflict',
  color: 'e99695',
  description: 'The developer is resolving a conflict with the base branch',
  next: 'validating',
  traits: { delivering: true, needsPull: true },
  parks: {
    conflict_cap: {
      ...RETRYABLE,
      summary: 'This pull request keeps conflicting with its base, and has used all its rounds.',
    },
    rebase_in_progress: { ...RETRYABLE, summary: 'The developer stopped with the rebase unfinished.' },
    rebase_failed_no_files: {
      endsOn: ['reply', 'continue'],
      summary: 'Git cannot rebase this pull request, and names no conflict.',
    },
  },

  async decide(issue) {
    const { git, state, resumed } = issue;
    const { base, head } = await git.remote();
    if (!head) return wait('the branch is gone from the remote', 'soon');
    // A person's answer buys one more round.
    if (!resumed && (state.conflict_round ?? 0) >= issue.setting(MAX_CONFLICT_ROUNDS))
      return plan().park('conflict_cap');

    const checkout = await git.checkout();
    const isBegun = untidy(issue, checkout) !== undefined || (await git.hasUnpublished());
    if (isBegun) return job.agent('resolved', { role: 'developer', prompt: conflictPrompt(issue, base, []) });
    if (await git.history.contains(head, base)) return upToDate(issue);

    const rebase = await git.history.rebased(head, base);
    switch (rebase.kind) {
      case 'failed':
        return plan().park('rebase_failed_no_files', codeBlock(rebase.cause));
      case 'clean':
        // If the base has the whole change already, pushing that would empty the pull request.
        if (rebase.sha === base) return upToDate(issue);
        return offerRewrite(issue, { head, rewrite: rebase.sha, landing: landed(issue, head, rebase.sha) });
      case 'conflicts': {
        const prompt = conflictPrompt(issue, base, rebase.paths);
        return job.agent('resolved', {
          role: 'developer',
          prompt,
          rebaseOnto: base,
          record: { conflict_replay_from_sha: head, conflict_replay_onto_sha: base },
        });
      }
    }
  },

  results: { resolved },
});

async function resolved(issue: Issue, run: AgentRun): Promise<Plan> {
  const { head = '', offBranch } = run.after;
  if (offBranch && run.outcome === 'answered')
    return plan().park('rebase_in_progress', paragraphs(quote(run.message), `It is in \`${issue.worktree}\`.`));
  const stop = stoppedShort(issue, run);
  if (stop) return stop;
  const { conflict_replay_from_sha: replaces, conflict_replay_onto_sha: onto } = issue.state;
  const gaveUp = onto !== undefined && !(await issue.git.history.contains(head, onto));
  if (gaveUp || !(await issue.git.hasUnpublished())) return plan().park('agent_question', quote(run.message));

  // A usable report spares the run that would otherwise ask for one.
  const reply = readDeveloperReply(run.message);
  const report = reply.kind === 'report' ? pendingReport(issue, reply) : undefined;
  return offer(issue, {
    head,
    replaces,
    requirements: run.requirements,
    report: report && 'problem' in report ? undefined : report,
    landing: landed(issue, replaces ?? head, head),
  });
}

function upToDate(issue: Issue): Plan {
  return counted(issue, 'up_to_date').set({ review_round: 0 });
}

function landed(issue: Issue, previous: string, rewritten: string): Plan {
  return counted(issue, 'pushed')
    .commentOnPull(
      `:arrow_heading_up: Rebased onto \`${issue.repo.baseBranch}\` as ${short(rewritten)}, with no conflict left.`,
    )
    .set(afterRebase(issue, previous, rewritten));
}

function counted({ pull }: Issue, outcome: string): Plan {
  return plan()
    .change({ add: { conflict_round: 1 }, unset: ['conflict_replay_from_sha', 'conflict_replay_onto_sha'] })
    .emit('conflict_round', { action: 'incremented', outcome, pr_number: pull?.number })
    .advance();
}

export default definePlugin({
  name: 'resolving-conflict',
  stages: [resolvingConflict],
  settings: [MAX_CONFLICT_ROUNDS],
});
