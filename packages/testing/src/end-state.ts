import { existsSync, readdirSync } from 'node:fs';
import type { Comment } from '@org/local-forge';
import type { World } from './world.ts';

/** What differs between two honest runs of one journey, and what it is replaced by. */
const INCIDENTALS: readonly (readonly [RegExp, string])[] = [
  [/\d{4}-\d\d-\d\dT[\d:.]+(Z|\+00:00)/g, 'TIME'],
  [/\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/g, 'UUID'],
  [/\b[0-9a-f]{7,64}\b/g, 'ID'],
  [/127\.0\.0\.1:\d+/g, 'HOST'],
  [/"rev": \d+/g, '"rev": N'],
];

/** All that a journey leaves behind, on the forge, in git and on the bill, as lines that can be compared. */
export async function endStateOf(world: World): Promise<string[]> {
  const { repo, agents, clone } = world;
  const refs = (directory: string): Promise<string> =>
    world.git(directory, 'for-each-ref', '--format=%(refname) %(tree)', 'refs/heads', 'refs/pull/*/head');
  const worktrees = world.path(`wt-orchestrator/${repo.slug.replace('/', '__')}`);

  const told = [...repo.issues(), ...repo.pulls()].flatMap(({ number, title, body, state, labels }) => [
    `#${number} is ${state}, labelled [${labels.join(', ')}]: ${title}: ${body}`,
    ...inOrder(repo.comments(number)).map((comment) => `#${number} ${comment.author}: ${comment.body}`),
  ]);
  const history = await world.git(repo.gitDirectory, 'log', '--all', '--format=commit %T %s');
  return [
    ...told.map((line) =>
      INCIDENTALS.reduce(
        (text, [pattern, name]) => text.replaceAll(pattern, name),
        line.replaceAll(world.directory, 'DIR'),
      ),
    ),
    ...repo
      .issues()
      .map(
        ({ number }) =>
          `#${number} has children [${repo.subIssues(number).join(', ')}], and waits for [${repo.blockedBy(number).join(', ')}]`,
      ),
    ...agents.runs.map(
      ({ issue, role, stage, resumed }) => `run #${issue} ${role} in ${stage}${resumed ? ', resumed' : ''}`,
    ),
    ...repo.labels.map(({ name, color }) => `label ${name} ${color}`).toSorted(),
    ...history.split('\n').toSorted(),
    `remote: ${await refs(repo.gitDirectory)}`,
    `clone: ${await refs(clone)}`,
    `worktrees: ${existsSync(worktrees) ? readdirSync(worktrees).join(', ') : ''}`,
  ];
}

/** A parent's word to its child races with the child's own last words, so it is put last. */
function inOrder(comments: readonly Comment[]): Comment[] {
  const isParents = ({ body }: Comment): number => Number(body.includes('<!--orchestrator-late-release'));
  return comments.toSorted((a, b) => isParents(a) - isParents(b));
}

/** The lines that only one side has, counting repeats. If they have the same lines in another order, it says so. */
export function differences(expected: readonly string[], actual: readonly string[]): string[] {
  const missing = [...expected];
  const extra = actual.filter((line) => {
    const index = missing.indexOf(line);
    if (index !== -1) missing.splice(index, 1);
    return index === -1;
  });
  const found = [...missing.map((line) => `missing: ${line}`), ...extra.map((line) => `extra: ${line}`)];
  const misplaced = actual.find((line, index) => line !== expected[index]);
  return found.length === 0 && misplaced !== undefined ? [`out of order: ${misplaced}`] : found;
}
