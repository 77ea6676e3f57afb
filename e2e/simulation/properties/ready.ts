import { changedPaths } from '../git/graph.ts';
import { BASE, MAINTAINER, MAX_ADDED_LINES } from '../names.ts';
import type { Seen } from '../seen.ts';
import type { World } from '../world.ts';
import { unheard } from './input.ts';

export function onlyReadyWorkIsAnnounced(world: World): void {
  world.on('write', ({ what, detail }) => {
    const [, short] = /^\{"body":":bell:.*? at `(\w+)`/.exec(detail) ?? [];
    if (!short) return;
    const issue = world.issue(Number(/\d+/.exec(what)![0]));
    const sha = world.graph.find(short);
    const flaw = oversized(world, sha) ?? unreviewed(world, issue, sha) ?? unfinished(world, issue, sha);
    if (flaw) world.fail('ready', `#${issue.number} is announced at ${short}, but ${flaw}.`);
  });
}

/** What people push themselves, and a plan that they have read, is their own affair. */
function oversized({ graph, origin, people, daemon }: World, sha: string): string | undefined {
  const ourPart = (commit: string): string =>
    Object.entries(graph.contribution(origin.tip(BASE)!, commit))
      .flatMap(([path, text]) => (/^(people|plans)\//.test(path) ? [] : (text.match(/^run .*\n/gm) ?? [])))
      .join('');
  const isAllowed =
    daemon.variables['DECOMPOSE'] === 'off' || people.authorized.some((commit) => ourPart(commit) === ourPart(sha));
  const onBase = Object.values(graph.read(origin.tip(BASE)!).files).join('');
  const added = ourPart(sha)
    .split('\n')
    .filter((line) => line && !onBase.includes(`${line}\n`));
  return added.length > MAX_ADDED_LINES && !isAllowed ? 'it is oversized' : undefined;
}

/** Either a person has approved this very commit, or the last verdict approved it but for what the docs pass added. */
function unreviewed(world: World, issue: Seen, sha: string): string | undefined {
  const { graph, agents, forge, daemon, people } = world;
  if (
    forge.reviews.some(({ author, state, commit }) => author === MAINTAINER && state === 'APPROVED' && commit === sha)
  )
    return undefined;
  const runs = agents.runs.filter((run) => run.issue === issue.number);
  const review = runs.findLast(({ role, answer }) => role === 'reviewer' && answer?.includes('VERDICT'));
  if (!review?.answer?.endsWith('APPROVED')) return 'the reviewer has not approved';

  const byDocsPass = runs.flatMap(({ stage, wrote, startedAt }) =>
    stage === 'documenting' && startedAt > review.startedAt ? wrote : [],
  );
  const unseen = changedPaths(graph.read(review.head).files, graph.read(sha).files).filter(
    (path) => !byDocsPass.includes(path),
  );
  if (unseen.length > 0) return `the reviewer has not seen ${unseen.join(', ')} as it is`;

  const body = people.said.findLast((said) => said.issue === issue.number && said.where === 'body');
  if (body && Date.now() - body.at > world.blindMs && !review.prompt.includes(body.word))
    return 'the issue was edited since';
  const isVerified = agents.verified.some(({ head, at }) => head === review.head && at > review.startedAt);
  return daemon.variables['VERIFY_COMMANDS'] && !isVerified ? 'the verify command has not passed' : undefined;
}

function unfinished(world: World, issue: Seen, sha: string): string | undefined {
  if (!world.forge.statuses.some((status) => status.sha === sha && status.state === 'success'))
    return 'its CI has not passed';
  const missed = unheard(world, issue).find(({ at }) => Date.now() - at > world.blindMs);
  return missed && `no agent has seen ${missed.word}`;
}
