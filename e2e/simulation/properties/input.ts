import type { Run } from '../agents.ts';
import { BOT, MAINTAINER } from '../names.ts';
import type { Said } from '../people.ts';
import type { Seen } from '../seen.ts';
import type { World } from '../world.ts';

/** What a trusted person wrote here, still stands, and has reached no agent. */
export function unheard(world: World, issue: Seen): Said[] {
  const pull = issue.state['pr_number'];
  // Every reviewer is shown the whole issue, which does not make anybody act on it.
  const heardBy = (word: string) => (run: Run) =>
    run.isHeard && (run.role === 'reviewer' ? newWordsOf(run).includes(word) : run.prompt.includes(word));
  return world.people.said.filter(
    (said) =>
      said.issue === issue.number &&
      said.by === MAINTAINER &&
      !said.goneAt &&
      (said.pull ?? pull) === pull &&
      !world.agents.runs.some(heardBy(said.word)),
  );
}

export function inputIsAnsweredOnce(world: World): void {
  world.on('run', (run) => {
    for (const word of newWordsOf(run)) {
      const earlier = world.agents.runs.findLast((other) => other.answer && newWordsOf(other).includes(word));
      if (earlier && !wasSetAside(world, earlier))
        world.fail('input', `${word} is given as new again, after the ${earlier.role} answered it.`);
    }
  });

  world.on('rest', () => {
    for (const issue of world.issues) {
      const { last_action_comment_id: cursor = 0 } = issue.state;
      const lost = unheard(world, issue).find(
        ({ where, id = 0, isEdit }) => where === 'issue' && id <= cursor && !isEdit,
      );
      if (lost) world.fail('input', `${lost.word} counts as read, and no agent has seen it.`);

      const comments = world.forge.comments.filter(({ number }) => number === issue.number);
      const commands = comments.filter(({ author, body }) => author === MAINTAINER && body.startsWith('/orchestrator'));
      const answers = comments.filter(
        ({ author, body }) => author === BOT && /^:(grey_question|heavy_plus_sign):/.test(body),
      );
      if (answers.length > commands.length) world.fail('input', `#${issue.number} has more answers than commands.`);
    }
  });
}

/** A person's relabel or close overtakes a run's result, and a lost disk loses it. What it was given stays unread. */
export function wasSetAside({ people, diskLostAt, worstLagMs }: World, { issue, startedAt }: Run): boolean {
  const since = startedAt - worstLagMs - 15_000;
  return (
    diskLostAt > since ||
    people.deeds.some(({ deed, at, ...to }) => to.issue === issue && at > since && /label|close|merge/.test(deed))
  );
}

function newWordsOf({ prompt }: Run): string[] {
  return /# New comments\n([^]*?)\n# Your task/.exec(prompt)?.[1]?.match(/\w+\d+said/g) ?? [];
}
