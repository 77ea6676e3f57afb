import { BASE } from '../names.ts';
import type { World } from '../world.ts';

/** A push of ours keeps what each of people's commits added. A deletion leaves it on the base or an ended pull request. */
export function noCommitIsOverwritten(world: World): void {
  const { graph, origin, people } = world;
  world.on('push', ({ ref, before, after }) => {
    if (ref === `refs/heads/${BASE}`) world.fail('commits', 'The daemon moved the base.');
    if (!before || !ref.startsWith('refs/heads/')) return;
    const keepers = after ? [after] : [...origin.refs.values()];
    for (const [commit, path] of people.pushed) {
      const has = (sha: string): boolean => path in graph.read(sha).files;
      // Once a squash or a rebase has made it part of a commit of ours, what becomes of it is a change like any other.
      if (origin.contains(before, commit) && has(before) && !keepers.some(has))
        world.fail('commits', `${ref} has lost a person's ${path}.`);
    }
  });
}
