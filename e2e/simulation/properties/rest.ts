import { MAINTAINER, STRANGER } from '../names.ts';
import type { Seen } from '../seen.ts';
import type { World } from '../world.ts';
import { unheard } from './input.ts';

/** What is amiss with the first issue that has not ended, and does not wait on a person who was told why. */
export function unrest(world: World): string | undefined {
  for (const issue of world.issues) {
    const amiss = whatIsAmiss(world, issue);
    if (amiss) return `#${issue.number}, in ${issue.stage.name}, ${amiss}.`;
  }
  return undefined;
}

function whatIsAmiss(world: World, issue: Seen): string | undefined {
  const { stage, state, notice, record } = issue;
  const wasVouchedFor = issue.events.some(
    ({ actor, label }) => actor === MAINTAINER && label && label.name !== 'paused',
  );
  if (record.author === STRANGER && !wasVouchedFor) return undefined;
  // To take its label off is to take an issue out of the workflow.
  if (!stage.label)
    return issue.isOpen && issue.events.every(({ event }) => event !== 'unlabeled') ? 'was not picked up' : undefined;
  // With its files the host has lost its only reason to look at an ended issue again.
  const hasEnded = stage.traits.terminal || (!issue.isOpen && !stage.traits.delivering);
  if (hasEnded && world.diskLostAt > 0) return undefined;
  // A closed issue is not written to, so the result of a run that the close overtook waits for a reopening.
  if ((state['job'] && (issue.isOpen || stage.traits.terminal)) || state['journal']) return 'has a step under way';
  if (stage.traits.terminal) return undefined;
  if (!issue.isOpen) return stage.traits.delivering && state['rev'] ? 'is closed, and has not ended' : undefined;
  if (!state['rev'] && !stage.label.startsWith('workflow:') && !stage.traits.converses) return undefined;

  const waiting = unheard(world, issue);
  if (state['awaiting_human']) {
    if (!notice?.body.includes(`@${MAINTAINER}`)) return `is parked as ${state['park_reason']}, and nobody was called`;
    const last = world.forge.comments.findLast(({ number, author }) => number === issue.number && author !== STRANGER);
    if (last?.body.startsWith('/orchestrator'))
      return `is parked as ${state['park_reason']}, and has not answered a command`;
    const reply = waiting.find(({ where, id = 0 }) => where === 'issue' && id > notice.id);
    const isIgnored = reply && notice.body.includes('reply here');
    return isIgnored ? `is parked as ${state['park_reason']}, although ${reply.word} answers that` : undefined;
  }
  if (stage.name === 'blocked' || stage.name === 'umbrella')
    return waitsForFamily(world, issue) ? undefined : 'waits for nothing';
  if (stage.name !== 'in_review') return 'has stopped';
  if (waiting[0]) return `has not seen ${waiting[0].word}`;
  if (!issue.openPull) return 'has no open pull request';
  const verdict = world.forge.reviews.findLast(({ number }) => number === issue.openPull?.number);
  const isRejectedByPerson = verdict?.state === 'CHANGES_REQUESTED' && verdict.commit === issue.head;
  const isToldWhyNot = issue.ourComments.some(
    ({ body }) => body.startsWith(':eyes:') && body.includes(issue.head!.slice(0, 7)),
  );
  return issue.isPinged || isToldWhyNot || isRejectedByPerson ? undefined : 'has called nobody';
}

/** Its relatives are each held to the same rule, and none waits in a circle. */
function waitsForFamily(world: World, { state, number, ourComments }: Seen): boolean {
  const isUndone = (child: number): boolean => world.issue(child).stage.name !== 'done';
  const isRejected = (child: number): boolean => world.issue(child).stage.name === 'rejected';
  // Over a rejected child a parent parks.
  if (state['children']?.length) return state['children'].some(isUndone) && !state['children'].some(isRejected);
  if (!state['parent_number']) return false;
  const parent = world.issue(state['parent_number']);
  const { children = [], dep_graph: graph = {}, late_cancelled: isCancelled } = parent.state;
  if (parent.isOpen && parent.stage.name === 'decomposing') return true;
  const isAwaited =
    parent.isOpen && !isCancelled && /blocked|umbrella/.test(parent.stage.name) && children.includes(number);
  if (!isAwaited)
    return ourComments.some(({ body }) => body.includes(`@${MAINTAINER} #${parent.number} no longer waits`));
  return (
    parent.notice !== undefined ||
    (graph[children.indexOf(number)] ?? []).some((index: number) => isUndone(children[index]))
  );
}
