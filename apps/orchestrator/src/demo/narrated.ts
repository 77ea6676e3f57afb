import { constants } from 'node:os';
import { oneRoundOfChanges, World, type IssueView } from '@org/testing';
import { print } from '../terminal.ts';

const STAGES: Readonly<Record<string, string>> = {
  'workflow:decomposing': 'The decomposer sizes up the issue.',
  'workflow:ready': 'It fits one pull request.',
  'workflow:implementing': 'The developer works on it in a worktree of its own.',
  'workflow:validating': 'A fresh reviewer judges the pull request.',
  'workflow:fixing': 'The findings go back to the developer.',
  'workflow:documenting': 'The developer brings the docs up to date.',
  in_review: 'It is time for a person.',
  done: 'The branch and the worktree are gone.',
};

/** Prints each label and comment as the daemon writes it. */
function narrate(world: World, issue: IssueView): void {
  world.forge.intercept = ({ method, path, body }) => {
    const { labels, title, body: text = '' } = (body ?? {}) as { labels?: string[]; title?: string; body?: string };
    if (method !== 'POST' || text.startsWith('<!--')) return undefined;
    if (labels?.[0]) print(`\n[${labels[0]}] ${STAGES[labels[0]]}`);
    else if (title) print(`  opens a pull request: ${title}`);
    else if (text)
      print(`  on ${path.includes(`/issues/${issue.number}/`) ? 'the issue' : 'the pull request'}: ${gist(text)}`);
    return undefined;
  };
}

function gist(comment: string): string {
  const [opening = '', second = ''] = comment.split('\n\n');
  const line = opening.includes('Changes requested') ? `${opening}: ${second}` : opening;
  return line.replace(/^(:\w+:|#+) /, '');
}

async function play(world: World, interruption: AbortSignal): Promise<void> {
  print('This is the real daemon, with real git, on a local stand-in for GitHub.');
  print('The agents are scripted: no model is called, nothing is spent, and their usage figures are made up.');
  const issue = world.file();
  narrate(world, issue);
  print(`\nYou file #${issue.number}, "${world.repo.issue(issue.number).title}".`);

  const daemon = world.start();
  let hasExited = false;
  void daemon.exited.then(() => (hasExited = true));
  const until = async (condition: () => boolean): Promise<void> => {
    await world.until(() => interruption.aborted || hasExited || condition());
    interruption.throwIfAborted();
    if (hasExited) throw new Error(`The demo's daemon stopped early:\n${daemon.stderr}`);
  };

  await until(() => issue.pings.length > 0);
  print(
    `\nThe pull request has these commits:\n${(await issue.subjects()).map((subject) => `  ${subject}`).join('\n')}`,
  );
  print(`\nYou merge #${issue.pull.number}.`);
  await issue.merge();
  await until(() => issue.labels.join() === 'done');
  await daemon.stop();
  print(`\n#${issue.number} is done. To serve a repository of your own, see README.md.`);
}

/** Narrates one issue from filing to done. Its daemon and its folder go with it, even if it is cut short. */
export async function narrateDemo(): Promise<number> {
  const interruption = new AbortController();
  const interrupt = (signal: NodeJS.Signals): void => interruption.abort(128 + constants.signals[signal]);
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt).on('SIGHUP', interrupt);
  process.stdout.on('error', () => interrupt('SIGPIPE'));

  const world = await World.create({
    script: oneRoundOfChanges,
    settings: { REVIEW_AGENT: 'claude', VERIFY_COMMANDS: 'git diff --check HEAD~1' },
  });
  try {
    await play(world, interruption.signal);
    return 0;
  } catch (error) {
    if (!interruption.signal.aborted) throw error;
    return interruption.signal.reason as number;
  } finally {
    await world.close();
  }
}
