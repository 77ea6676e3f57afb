import { asTheyStand, Board, livePath, readHealth, type PostedCard } from '@org/telemetry';
import { Hono } from 'hono';
import type { BoardAnswer, CardAnswer, Site } from '../answers.ts';
import { liveSince } from './live.ts';
import type { DashboardOptions } from './options.ts';
import { ANALYTICS_FILTER, LIVE_CURSOR, parameters, RUN_FILTER, SUBJECT } from './parameters.ts';
import type { Reader } from './reader.ts';

const MOST_ENDED = 12;

export function dataRoutes(options: DashboardOptions, reader: Reader): Hono {
  const { forgeUrl, stages, files, local, logDirectory } = options;
  const board = new Board(logDirectory);
  const site: Site = {
    forgeUrl,
    stages,
    local: local !== undefined,
    keeps: { analytics: !!files.analytics, audit: !!files.audit, trajectories: !!files.trajectories },
  };
  const standing = (posted: readonly PostedCard[]): BoardAnswer => {
    const health = readHealth(logDirectory);
    const { running = false, repositories = [] } = health ?? {};
    const problems = repositories.flatMap(({ repo, problem }) => (problem ? [{ repo, problem }] : []));
    return { cards: asTheyStand(posted, health), daemon: { running, problems } };
  };
  return new Hono()
    .get('/site', (c) => {
      // Somebody has come to look, so the reading starts now. A fault shows on the page that needs the file.
      reader.ask('prepare', undefined).catch(() => {});
      return c.json(site);
    })
    .get('/board', (c) => {
      const { cards, daemon } = standing(board.cards().sort((a, b) => (a.at < b.at ? 1 : -1)));
      let ended = 0;
      return c.json({ cards: cards.filter(({ status }) => status !== 'ended' || ++ended <= MOST_ENDED), daemon });
    })
    .get('/card', (c) => {
      const { repo, issue } = parameters(SUBJECT, c.req.query());
      const card = board.card(repo, issue);
      const { cards, daemon } = standing(card ? [card] : []);
      return c.json({ card: cards[0], daemon } satisfies CardAnswer);
    })
    .get('/live', async (c) => {
      const { repo, issue } = parameters(SUBJECT, c.req.query());
      return c.json(await liveSince(livePath(logDirectory, repo, issue), parameters(LIVE_CURSOR, c.req.query())));
    })
    .get('/history', async (c) => c.json(await reader.ask('history', parameters(SUBJECT, c.req.query()))))
    .get('/analytics', async (c) => {
      const analytics = await reader.ask('analytics', parameters(ANALYTICS_FILTER, c.req.query()));
      const costliest = analytics.costliest.map((one) => ({ ...one, title: board.card(one.repo, one.issue)?.title }));
      return c.json({ ...analytics, costliest });
    })
    .get('/runs', async (c) => c.json(await reader.ask('runs', parameters(RUN_FILTER, c.req.query()))))
    .get('/runs/:id', async (c) => {
      const run = await reader.ask('run', c.req.param('id'));
      return run ? c.json(run) : c.json({ error: 'There is no such run. It may have been pruned for its age.' }, 404);
    });
}
