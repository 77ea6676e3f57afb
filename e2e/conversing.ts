import { commit, type AgentCall, type IssueView, type Script, type World } from '@org/testing';

export const PLAN = 'plans/issue-1.md';

/** Asks until somebody has said "Agreed", and then commits the plan. It keeps no count of runs. */
export const designer: Script = async (call: AgentCall) => {
  if (call.stage === 'question') return call.resumed ? 'Since the first commit.' : 'It is in README.md, @stranger.';
  if (call.stage !== 'discussion') return undefined;
  if (!call.prompt.includes('Agreed')) return '1. One file or two? I recommend one.';
  await commit(call, 'docs: plan the work file', PLAN, 'The secret sauce is one file.');
  return 'The plan is committed.';
};

/** A discussion whose plan is on a pull request. */
export async function planned(world: World): Promise<IssueView> {
  const issue = world.file({ labels: ['discussion'] });
  issue.reply('Agreed.');
  await world.settle();
  return issue;
}
