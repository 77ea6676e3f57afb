import type { Run } from '../agents.ts';
import { BOT, MAINTAINER } from '../names.ts';
import type { Said } from '../people.ts';
import type { Seen } from '../seen.ts';
import type { World } from '../world.ts';

/** What a trusted person wrote here, still stands, and has reached no agent. */
export function unheard(world: World, issue: Seen): Said[] {
  const pull = issue.state['pr_number'];
  return world.people.said.filter(
    (said) =>
      said.issue === issue.number &&
      said.by === MAINTAINER &&
      !said.goneAt &&
      (said.pull ?? pull) === pull &&
      !world.agents.runs.some(
        ({ prompt, mood }) => prompt.includes(said.word) && mood !== 'overloaded' && mood !== 'usage limit',
      ),
  );
}

export function inputIsAnsweredOnce(world: World): void {
  const { agents, people } = world;

  world.on('run', (run) => {
    for (const word of newWordsOf(run)) {
      const earlier = agents.runs.findLast((other) => other.answer && newWordsOf(other).includes(word));
      // A person's relabel or close sets a run's result aside, and what it was given stays unread.
      const wasOvertaken = people.deeds.some(
        ({ deed, issue, at }) =>
          issue === run.issue && /label|close|merge/.test(deed) && at > (earlier?.startedAt ?? 0) - world.blindMs,
      );
      if (earlier && !wasOvertaken)
        world.fail('input', `${word} is given as new again, after the ${earlier.role} answered it.`);
    }
  });

  world.on('end', () => {
    for (const issue of world.issues) {
      const { last_action_comment_id: thread = 0 } = issue.state;
      const lost = unheard(world, issue).find(
        ({ where, id = 0, at }) => where === 'issue' && id <= thread && !wasEdit(world, id, at),
      );
      if (lost) world.fail('input', `${lost.word} counts as read, and no agent has seen it.`);

      const comments = world.forge.comments.filter(({ number }) => number === issue.number);
      const commands = comments.filter(({ body }) => body.startsWith('/orchestrator'));
      const answers = comments.filter(
        ({ author, body }) => author === BOT && /^:(grey_question|heavy_plus_sign):/.test(body),
      );
      if (answers.length > commands.length) world.fail('input', `#${issue.number} has more answers than commands.`);
    }
  });
}

function wasEdit({ people }: World, id: number, at: number): boolean {
  return people.said.some((said) => said.id === id && said.goneAt === at);
}

function newWordsOf({ prompt }: Run): string[] {
  return /# New comments\n([^]*?)\n# Your task/.exec(prompt)?.[1]?.match(/\w+\d+said/g) ?? [];
}
