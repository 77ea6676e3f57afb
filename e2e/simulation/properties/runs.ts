import type { Run } from '../agents.ts';
import { MAINTAINER, STRANGER } from '../names.ts';
import type { Seen } from '../seen.ts';
import type { World } from '../world.ts';
import { wasSetAside } from './input.ts';

export function everyRunIsAllowed(world: World): void {
  world.on('run', (run) => {
    const issue = world.issue(run.issue);
    const objection =
      uncharged(world, issue, run) ?? unwanted(world, issue) ?? untrusted(world, issue, run) ?? paidFor(world, run);
    if (objection) world.fail('runs', `The ${run.role} starts on #${run.issue}, but ${objection}.`);
  });
}

function uncharged({ agents, daemon }: World, { states, number }: Seen, { tag }: Run): string | undefined {
  const earlier = agents.runs.filter(({ issue }) => issue === number);
  const state = states.find(({ job }) => job?.id === tag);
  if (!state || (state['agent_runs_used'] ?? 0) <= earlier.length) return 'it was not charged';
  if (earlier.some(({ endedAt }) => !endedAt)) return 'another is still running';
  const allowance = Math.max(
    Number(daemon.variables['MAX_AGENT_RUNS_PER_ISSUE'] ?? 50),
    state['agent_run_allowance'] ?? 0,
  );
  return earlier.length >= allowance ? 'it has used its runs' : undefined;
}

function unwanted(world: World, { record, events }: Seen): string | undefined {
  // Events are stamped in whole seconds.
  const isOld = (at = ''): boolean => Date.now() - Date.parse(at) > world.blindMs + 1000;
  const paused = events.findLast(({ label }) => label?.name === 'paused');
  if (paused?.event === 'labeled' && isOld(paused.createdAt)) return 'it is paused';
  return record.state === 'closed' && isOld(record.closedAt!) ? 'it is closed' : undefined;
}

/** A result that reached the disk is never bought again. */
function paidFor(world: World, { issue, prompt }: Run): string | undefined {
  const last = world.agents.runs.findLast((run) => run.issue === issue);
  if (!last?.answer || last.prompt !== prompt || wasSetAside(world, last)) return undefined;
  const hasCause = world.people.deeds.some(({ at }) => at > last.startedAt - world.worstLagMs - 15_000);
  // A verdict on an oversized commit that cannot be read is asked for again, twice.
  return hasCause || prompt.includes('orchestrator-late-manifest') ? undefined : 'the same run has just answered';
}

function untrusted({ people, forge }: World, { record, events, number }: Seen, { prompt }: Run): string | undefined {
  const labelled = events.filter(
    ({ actor, event, label }) => actor === MAINTAINER && event === 'labeled' && label?.name !== 'paused',
  );
  if (record.author === STRANGER && labelled.length === 0) return 'it is a stranger’s';

  const replies = forge.comments.filter((comment) => comment.number === number && comment.author === MAINTAINER);
  // GitHub does not say when a body was edited, so an edit within two seconds of a trusted word passes for one before it.
  const vouchedUpTo = Math.max(...[...labelled, ...replies].map(({ createdAt }) => Date.parse(createdAt) + 2000));
  const leaked = people.said.find(
    ({ by, word, where, at }) => by === STRANGER && prompt.includes(word) && (where !== 'body' || at > vouchedUpTo),
  );
  return leaked && `it is given ${leaked.word}`;
}
