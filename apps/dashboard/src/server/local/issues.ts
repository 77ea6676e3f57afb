import type { Issue } from '@org/local-forge';
import { Hono, type Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import * as v from 'valibot';
import { bodyOf, filled, numberIn, text } from './input.ts';
import type { LocalProject } from './project.ts';
import { issueOf, listIssues, threadOf } from './threads.ts';

export const LONGEST_TEXT = 65_536;

const label = filled('A label', 50);
const newIssue = v.object({
  title: filled('The title', 256),
  body: v.optional(text('The description', LONGEST_TEXT), ''),
  labels: v.optional(v.array(label), []),
});

export function issueRoutes(project: LocalProject): Hono {
  const { repo, you, base } = project;
  const issueIn = (c: Context): Issue => {
    const issue = repo.issues().find(({ number }) => number === numberIn(c));
    if (issue) return issue;
    throw new HTTPException(404, { message: `There is no issue #${numberIn(c)}.` });
  };

  return new Hono()
    .get('/', (c) => c.json(listIssues(project)))
    .post('/', async (c) => {
      const fields = await bodyOf(c, newIssue);
      // The issue may well be about the commit that they have just made.
      await base.follow();
      return c.json({ number: repo.createIssue(you, { ...fields, title: fields.title.trim() }).number }, 201);
    })
    .get('/:number{\\d+}', (c) => c.json(threadOf(project, issueIn(c))))
    .post('/:number{\\d+}/comments', async (c) => {
      const { body } = await bodyOf(c, v.object({ body: filled('The reply', LONGEST_TEXT) }));
      await base.follow();
      repo.comment(you, issueIn(c).number, body);
      return c.json({}, 201);
    })
    .post('/:number{\\d+}/labels', async (c) => {
      const { name, on } = await bodyOf(c, v.object({ name: label, on: v.boolean() }));
      const { number, labels } = issueIn(c);
      if (on) repo.addLabel(you, number, name);
      else if (labels.includes(name)) repo.removeLabel(you, number, name);
      return c.json({});
    })
    .post('/:number{\\d+}/close', (c) => {
      const { number } = issueIn(c);
      for (const pull of repo.pulls().filter((one) => issueOf(one) === number))
        repo.editIssue(you, pull.number, { state: 'closed' });
      repo.editIssue(you, number, { state: 'closed', stateReason: 'not_planned' });
      return c.json({});
    });
}
