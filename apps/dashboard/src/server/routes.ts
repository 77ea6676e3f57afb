import { Board } from '@org/telemetry';
import { Hono } from 'hono';
import type { Site } from '../answers.ts';
import type { DashboardOptions } from './options.ts';

export function dataRoutes(options: DashboardOptions): Hono {
  const { forgeUrl, stages, files, daemon, local } = options;
  const board = new Board(options.logDirectory);
  const site: Site = {
    forgeUrl,
    stages,
    local: local !== undefined,
    besideDaemon: daemon !== undefined,
    keeps: { analytics: !!files.analytics, audit: !!files.audit, trajectories: !!files.trajectories },
  };
  return new Hono()
    .get('/site', (c) => c.json(site))
    .get('/board', (c) => c.json({ cards: board.cards(), healthy: daemon?.health().ok }));
}
