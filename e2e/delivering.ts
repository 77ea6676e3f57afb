import { createHash } from 'node:crypto';
import { commit, report, type IssueView, type Script, type World, type WorldOptions } from '@org/testing';
import { inTurn, worldWith } from './setup.ts';

export const TO_THE_PING = ['implementing', 'validating', 'documenting'];

/** For `refusePushes`: a push that is no fast-forward. */
export const FORCED = 'git cat-file -e $old 2>/dev/null && ! git merge-base --is-ancestor $old $new';

/** A world whose issues go straight to the developer. */
export function deliveryWorld(options: Omit<WorldOptions, 'cli'> = {}): Promise<World> {
  return worldWith({ ...options, settings: { DECOMPOSE: 'off', ...options.settings } });
}

/** An issue that has got as far as it can by itself. */
export async function settledIssue(world: World): Promise<IssueView> {
  const issue = world.file();
  await world.settle();
  return issue;
}

/** Asks each script in turn, until one answers. */
export function together(...scripts: Script[]): Script {
  return async (call) => {
    for (const script of scripts) {
      const reply = await script(call);
      if (reply !== undefined) return reply;
    }
    return undefined;
  };
}

/** Files an issue for each case, so that one daemon plays them all. Each has the agents of its own `script`. */
export function fileEach<Case extends { readonly script: Script }>(
  world: World,
  cases: readonly Case[],
  labels?: string[],
): (Case & { readonly issue: IssueView })[] {
  const filed = cases.map((one) => ({ ...one, issue: world.file({ labels }) }));
  world.agents.script = (call) => filed.find(({ issue }) => issue.number === call.issue)?.script(call);
  return filed;
}

export function pushTo(world: World, branch: string, path = 'theirs.txt'): Promise<string> {
  return world.repo.commit(branch, { files: { [path]: 'theirs\n' }, message: 'Theirs' });
}

export function moveBase(world: World, path = `other-${Math.random()}.txt`): Promise<string> {
  return pushTo(world, 'main', path);
}

export async function isOnBase(world: World, { branch }: IssueView): Promise<boolean> {
  return (await world.git(world.repo.gitDirectory, 'rev-list', `${branch}..main`)) === '';
}

export function postsWith({ pullPosts }: IssueView, text: string): string[] {
  return pullPosts.filter((post) => post.includes(text));
}

export function verifiedAt(url: string, text: string): string {
  return `REPORT: VERIFIED ${url} sha256:${createHash('sha256').update(text).digest('hex')}`;
}

/** A developer whose first run makes these commits. */
export function commits(...subjects: string[]): Script {
  return inTurn('implementing', async (call) => {
    for (const subject of subjects) await commit(call, subject);
    return report();
  });
}
