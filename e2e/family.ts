import type { IssueView, Script, Variables, World } from '@org/testing';
import { addTwelveLines, implemented, SMALL, SPLIT } from './oversized.ts';
import { inTurn, worldWith } from './setup.ts';

export const CHAIN = [[], [0]];
export const DIAMOND = [[], [0], [0], [1, 2]];

interface Family {
  readonly world: World;
  readonly parent: IssueView;
}

/** A decomposer who gives these answers in turn, and developers who only ask, which is quick. */
function deciding(answers: string[]): Script {
  const decomposer = inTurn('decomposing', ...answers.map((answer) => () => answer));
  return (call) => (call.stage === 'implementing' ? 'Which file?' : decomposer(call));
}

/** An issue that has just been filed. */
export async function family(answers: string[], settings?: Variables): Promise<Family> {
  const world = await worldWith({ script: deciding(answers), settings });
  return { world, parent: world.file() };
}

/** An issue whose oversized commit has been split into a chain of two. */
export async function lateFamily(...laterAnswers: string[]): Promise<Family> {
  const [first, others] = [inTurn('implementing', addTwelveLines), deciding([SPLIT, ...laterAnswers])];
  const world = await worldWith({ settings: SMALL, script: (call) => first(call) ?? others(call) });
  return { world, parent: await implemented(world) };
}

export function stagesOf(parent: IssueView): string {
  return [parent, ...parent.children].map(({ labels }) => labels.join().replace('workflow:', '')).join(' ');
}

export function finish(child: IssueView): void {
  child.relabel('done');
  child.edit({ state: 'closed' });
}

export function summariesOf({ posts }: IssueView): string[] {
  return posts.filter((post) => post.startsWith(':scissors:'));
}
