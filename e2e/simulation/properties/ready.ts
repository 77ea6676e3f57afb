import { changedPaths } from '../git/graph.ts';
import { BASE, MAX_ADDED_LINES } from '../names.ts';
import type { Seen } from '../seen.ts';
import type { World } from '../world.ts';
import { unheard } from './input.ts';

export function onlyReadyWorkIsAnnounced(world: World): void {
  const heads: string[] = [];
  world.on('push', ({ after = '' }) => heads.push(after));
  world.on('write', ({ what, detail }) => {
    const [, short] = /^\{"body":":bell:.*? at `(\w+)`/.exec(detail) ?? [];
    if (!short) return;
    const issue = world.issue(Number(/\d+/.exec(what)![0]));
    const sha = [...heads, ...world.people.pushed.keys()].find((head) => head.startsWith(short))!;
    const flaw = flawIn(world, issue, sha);
    if (flaw) world.fail('ready', `#${issue.number} is announced at ${short}, but ${flaw}.`);
  });
}

function flawIn(world: World, issue: Seen, sha: string): string | undefined {
  const { graph, origin, people, agents, forge, daemon } = world;
  const differences = (other: string): string[] => changedPaths(graph.read(other).files, graph.read(sha).files);

  const base = origin.tip(BASE)!;
  const ourPart = (commit: string): string =>
    JSON.stringify(Object.entries(graph.contribution(base, commit)).filter(([path]) => !path.startsWith('people/')));
  const isAuthorized = people.authorized.some((commit) => ourPart(commit) === ourPart(sha));
  const isGated = daemon.variables['DECOMPOSE'] !== 'off' && !ourPart(sha).includes('plans/');
  if (isGated && graph.addedLines(base, sha) > MAX_ADDED_LINES && !isAuthorized) return 'it is oversized';

  const byAgent = agents.runs.some(
    ({ role, answer, head }) =>
      role === 'reviewer' &&
      answer?.endsWith('APPROVED') &&
      differences(head).every((path) => /^(docs\/|scratch-)/.test(path)),
  );
  const byPerson = forge.reviews.some(({ state, commit }) => state === 'APPROVED' && commit === sha);
  if (!byAgent && !byPerson) return 'nobody has approved that';

  if (!forge.statuses.some((status) => status.sha === sha && status.state === 'success'))
    return 'its CI has not passed';
  const missed = unheard(world, issue).find(({ at }) => Date.now() - at > world.blindMs);
  return missed && `no agent has seen ${missed.word}`;
}
