import { BOT, OPERATOR, World, type AgentCall, type IssueView } from '@org/testing';
import { expect, test } from 'vitest';
import { cli, runsGiven } from './setup.ts';

const REMARK = 'Please mind the gap.';

/**
 * Plays a journey with a question in it, and calls `speak` at one point: as the daemon sends a write, or as a run starts.
 * The developer answers the remark with `ACK:` where it may, so that few runs follow from it.
 */
async function play(at: number, speak: (world: World, issue: IssueView) => boolean) {
  const world = await World.create({ cli });
  try {
    const issue = world.file();
    let points = 0;
    let spoke = false;
    const point = () => void (points++ === at && (spoke = speak(world, issue)));
    world.forge.intercept = ({ write, login, path }) =>
      write && login === BOT && !path.endsWith('app/labels') ? point() : undefined;
    world.agents.script = ({ stage, resumed, prompt }: AgentCall) => {
      point();
      if (stage === 'implementing' && !resumed) return 'Which file?';
      return prompt.includes('`ACK: <why not>`') ? 'ACK: it is minded already' : undefined;
    };
    await world.settle();
    if (issue.park) issue.reply('Any file.');
    await world.settle();
    await world.settle();
    return {
      points,
      spoke,
      given: runsGiven(issue, REMARK).length,
      labels: issue.labels,
      park: issue.park,
      pinged: issue.pings.length > 0,
    };
  } finally {
    await world.close();
  }
}

test.for([
  { surface: 'issue', speak: (_: World, issue: IssueView) => Boolean(issue.reply(REMARK)) },
  {
    surface: 'pull request',
    speak: (world: World, { pulls: [pull] }: IssueView) =>
      pull !== undefined && Boolean(world.repo.comment(OPERATOR, pull.number, REMARK)),
  },
])(
  'IN-5 IN-8 a comment on the $surface at any point of a journey reaches exactly one run',
  { timeout: 1_200_000 },
  async ({ speak }) => {
    const { points } = await play(-1, speak);
    let tried = 0;
    for (let at = 0; at < points; at++) {
      const { spoke, given, labels, park, pinged } = await play(at, speak);
      if (spoke) tried++;
      expect({ at, given, labels, park, pinged }).toEqual({
        at,
        given: spoke ? 1 : 0,
        labels: ['in_review'],
        park: undefined,
        pinged: true,
      });
    }
    console.info(`${tried} of ${points} points`);
    expect(tried).toBeGreaterThan(20);
  },
);
