import { approve, manifest, report, requestChanges, splitManifest } from '@org/testing';
import type { Run } from './agents.ts';
import type { Files } from './git/graph.ts';
import { BASE, MAX_ADDED_LINES } from './names.ts';
import type { World } from './world.ts';

/** Does to the checkout what the run's task and mood call for, and gives the final message. */
export function perform(run: Run, world: World): string {
  const { role, stage, prompt, mood, worktree } = run;
  if (mood === 'a question') return 'Which colour should it be?';
  if (mood === 'nothing to say') return 'ACK: all is as it should be.';
  if (mood === 'starts over' && role !== 'developer') commit(run, world, 'chore: trespass', 'trespass.txt');
  const message = (() => {
    if (role === 'reviewer') return mood === 'otherwise' ? requestChanges(run as never) : approve(run as never);
    if (role === 'developer') return develop(run, world);
    if (stage === 'question') return 'It is in the README.';
    if (stage === 'discussion') return discuss(run, world);
    return prompt.includes('orchestrator-late-manifest') ? adjudicate(run) : decompose(run);
  })();
  if (mood === 'untidy') worktree.loose = { ...worktree.loose, [`scratch-${world.agents.runs.length}.txt`]: 'notes\n' };
  return mood === 'no marker' ? 'That is that.' : message;
}

function decompose({ mood }: Run): string {
  if (mood === 'too much') return splitManifest([[], [0]]);
  return mood === 'rewrites' ? splitManifest([[], []], { umbrella: false }) : manifest();
}

function adjudicate({ mood }: Run): string {
  const children = [[], [0]].map((after, index) => ({
    title: `Slice ${index}`,
    body: `Take slice ${index}.`,
    depends_on: after,
    estimated_added_lines: 6,
  }));
  const verdict =
    mood === 'otherwise' || mood === 'too much'
      ? { decision: 'split', children }
      : { decision: 'single', split_blocker: 'It is one table.' };
  return `\`\`\`orchestrator-late-manifest\n${JSON.stringify({ rationale: 'So it is.', ...verdict })}\n\`\`\``;
}

function discuss(run: Run, world: World): string {
  if (run.mood === 'otherwise') return '1. Should it be blue?';
  commit(run, world, 'docs: add the plan', `plans/issue-${run.issue}.md`);
  return 'The plan is written.';
}

function develop(run: Run, world: World): string {
  const { stage, prompt, mood, worktree, issue } = run;
  if (worktree.rebasingOnto) {
    worktree.tip = world.graph.replay(worktree.tip!, worktree.rebasingOnto);
    Object.assign(worktree, { rebasingOnto: undefined, loose: {} });
    return report('Both sides are kept.');
  }
  const theirs = world.clone.objects.refs.get(world.clone.trackingRef(worktree.branch!));
  if (theirs && world.issue(issue).state['resuming']?.reason === 'diverged_branch')
    worktree.tip = world.graph.replay(worktree.tip!, theirs);
  if (mood === 'starts over') worktree.tip = world.graph.mergeBase(worktree.tip!, world.origin.tip(BASE)!);
  if (prompt.includes('has been rebased onto') && mood !== 'rewrites') return report('The same, on the new base.');
  if (stage === 'documenting' && mood === 'well') return 'Nothing mentions it.\n\nDOCS: NO_CHANGE';

  const folder = stage === 'documenting' ? 'docs' : 'work';
  commit(run, world, `feat: work on ${folder}`, `${folder}/issue-${issue}.txt`);
  return report(`Run ${world.agents.runs.length} did it.`);
}

/** Adds lines that no other commit has to a file, and takes whatever is loose along. */
function commit({ worktree, mood }: Run, { graph, agents, origin }: World, subject: string, path: string): void {
  const tip = worktree.tip!;
  const { files, parents } = graph.read(tip);
  const count = mood === 'too much' ? MAX_ADDED_LINES + 1 : 1;
  const lines = Array.from({ length: count }, (_, index) => `run ${agents.runs.length} line ${index}\n`);
  const changed: Files = { ...files, ...worktree.loose, [path]: (files[path] ?? '') + lines.join('') };
  const amends = mood === 'rewrites' && !origin.contains(origin.tip(BASE)!, tip);
  worktree.tip = graph.write({ files: changed, parents: amends ? parents : [tip], subject });
  worktree.loose = {};
}
