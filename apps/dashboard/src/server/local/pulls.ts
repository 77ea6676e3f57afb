import { Git } from '@org/git';
import { Refusal, type Pull } from '@org/local-forge';
import { Hono, type Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { quote } from 'shlex';
import * as v from 'valibot';
import type { PullDetails } from './answers.ts';
import { changesOf, filesOf, holdsSecret, patchOf } from './diff.ts';
import { bodyOf, checked, commitId, filled, numberIn } from './input.ts';
import { LONGEST_TEXT } from './issues.ts';
import type { LocalProject } from './project.ts';
import { issueOf, pullSummary } from './threads.ts';

/** A discussion opens its pull request only once the plan is written. */
const AWAITS_MERGE = ['in_review', 'discussion'];

/** A file goes by its place in the list, since the path that the page was given may be redacted. */
const patchQuery = v.object({
  from: commitId,
  head: commitId,
  file: v.pipe(v.string(), v.digits(), v.transform(Number)),
});

export function pullRoutes(project: LocalProject): Hono {
  const { repo, you, base } = project;
  const git = new Git(repo.gitDirectory);
  const pullIn = (c: Context): Pull => {
    const pull = repo.pulls().find(({ number }) => number === numberIn(c));
    if (pull) return pull;
    throw new HTTPException(404, { message: `There is no pull request #${numberIn(c)}.` });
  };
  const openPullIn = (c: Context): Pull => {
    const pull = pullIn(c);
    if (pull.state === 'open') return pull;
    throw new HTTPException(409, { message: `#${pull.number} is already ${pullSummary(pull).state}.` });
  };

  return new Hono()
    .get('/:number{\\d+}', (c) => c.json(detailsOf(project, pullIn(c))))
    .get('/:number{\\d+}/changes', async (c) => {
      const pull = pullIn(c);
      const target = pull.state === 'open' ? `refs/heads/${pull.base}` : pull.baseSha;
      const head = checked(commitId, c.req.query('head'));
      const changes = await changesOf(git, target, head);
      if (changes) return c.json({ ...changes, holdsSecret: await holdsSecret(git, changes.from, head, c.var.redact) });
      throw new HTTPException(409, { message: `This pull request shares no history with ${pull.base} any more.` });
    })
    .get('/:number{\\d+}/patch', async (c) => {
      const { from, head, file } = checked(patchQuery, c.req.query());
      const { path, renamedFrom } = (await filesOf(git, from, head))[file] ?? {};
      if (path === undefined) throw new HTTPException(404, { message: 'The pull request has no such file.' });
      return c.json(await patchOf(git, from, head, renamedFrom ? [renamedFrom, path] : [path]));
    })
    .post('/:number{\\d+}/reviews', async (c) => {
      const { body } = await bodyOf(c, v.object({ body: filled('The request', LONGEST_TEXT) }));
      repo.review(you, openPullIn(c).number, { event: 'REQUEST_CHANGES', body });
      return c.json({}, 201);
    })
    .post('/:number{\\d+}/merge', async (c) => {
      const { head } = await bodyOf(c, v.object({ head: commitId }));
      const pull = openPullIn(c);
      await base.merge(pull.number, head).catch((error: unknown) => {
        if (!(error instanceof Refusal)) throw error;
        throw new HTTPException(409, { message: `Nothing was merged. ${whyNot(repo.pull(pull.number), head)}` });
      });
      return c.json(base.standing);
    });
}

function whyNot(pull: Pull, head: string): string {
  if (pull.state !== 'open') return `It is already ${pullSummary(pull).state}.`;
  if (pull.headSha !== head) return 'The pull request has changed since you opened it. Read the new changes first.';
  return `It conflicts with ${pull.base}. The issue's page shows how resolving that goes.`;
}

function detailsOf({ repo, clone }: LocalProject, pull: Pull): PullDetails {
  const issue = issueOf(pull);
  const fetch = `git fetch --no-tags ${quote(repo.gitDirectory)} refs/pull/${pull.number}/head`;
  return {
    ...pullSummary(pull),
    title: pull.title,
    issue,
    head: pull.headSha,
    base: pull.base,
    ready: issue !== undefined && repo.issue(issue).labels.some((label) => AWAITS_MERGE.includes(label)),
    checkoutCommand: `cd ${quote(clone)} && ${fetch} && git switch --detach FETCH_HEAD`,
  };
}
