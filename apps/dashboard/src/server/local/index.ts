import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { Project } from './answers.ts';
import { numberIn } from './input.ts';
import { issueRoutes } from './issues.ts';
import type { LocalProject } from './project.ts';
import { pullRoutes } from './pulls.ts';

export type { Standing } from './answers.ts';
export type { LocalBase, LocalProject } from './project.ts';

const MOST_BYTES = 1024 * 1024;

export function localRoutes(project: LocalProject): Hono {
  const { repo, clone, base } = project;
  const described = (): Project => ({ repo: repo.slug, branch: repo.defaultBranch, clone, standing: base.standing });
  const error = 'That is more than the 1 MiB that one request may carry. Shorten the text.';
  return (
    new Hono()
      .use(bodyLimit({ maxSize: MOST_BYTES, onError: (c) => c.json({ error }, 413) }))
      // Nothing is confirmed or shown before it is on disk.
      .use(async (_, next) => {
        await next();
        project.save();
      })
      .get('/project', (c) => c.json(described()))
      .get('/items/:number{\\d+}', (c) => {
        const isPull = repo.pulls().some(({ number }) => number === numberIn(c));
        return c.json({ repo: repo.slug, isPull });
      })
      .post('/deliver', async (c) => {
        await base.deliver();
        return c.json(base.standing);
      })
      .route('/issues', issueRoutes(project))
      .route('/pulls', pullRoutes(project))
  );
}
