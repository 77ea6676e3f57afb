import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import formats from 'ajv-formats';
import { expect, test } from 'vitest';
import { matchRoute, ROUTES } from '../api/routes.ts';
import { scenario, signedBy, SLUG } from '../test/scenario.ts';

const extract = JSON.parse(readFileSync(new URL('../../fixtures/github-openapi.json', import.meta.url), 'utf8'));
const ajv = new Ajv({ strict: false, allErrors: true, inlineRefs: false, logger: false });
formats.default(ajv);
ajv.addSchema(extract, 'github');

/** What is wrong with a reply, by GitHub's description. */
function faults(route: string, status: number, body: unknown) {
  const schema = extract.replies[route]?.[status];
  if (schema === undefined) return [`${status} is not documented`];
  if (schema === null) return [];
  const validate = ajv.getSchema(`github#/replies/${encodeURIComponent(route.replaceAll('/', '~1'))}/${status}`)!;
  return validate(body) ? [] : validate.errors!.map((error) => `${error.instancePath} ${error.message}`);
}

/** An empty list would pass any schema for its rows. */
function hasRows(body?: { total_count?: number }) {
  return Array.isArray(body) ? body.length > 0 : body?.total_count !== 0;
}

test("every route's replies fit GitHub's description", async () => {
  const { forge, repo, call } = await scenario();
  const validated = new Set<string>();
  async function check(status: number, line: string, body?: unknown, token?: string) {
    const reply = await call(line, body, { token });
    const { method, path } = forge.requests.at(-1)!;
    const route = `${method} ${matchRoute(method, path).route.path}`;
    expect(reply.status, line).toBe(status);
    expect(faults(route, status, reply.body), line).toEqual([]);
    if (status < 400 && hasRows(reply.body)) validated.add(route);
    return reply.body;
  }
  const reviewer = forge.addUser('helper[bot]');

  await check(200, 'GET /user');
  await check(200, 'GET /user', undefined, reviewer);
  await check(200, `GET /repos/${SLUG}`);
  await check(404, 'GET /repos/acme/missing');
  const app = forge.addApp('robot');
  const jwt = signedBy(app);
  await check(404, 'POST /app/installations/1/access_tokens', undefined, jwt);
  const installation = app.install('acme');
  await check(200, 'GET /app', undefined, jwt);
  await check(200, 'GET installation', undefined, jwt);
  const minted = await check(201, `POST /app/installations/${installation}/access_tokens`, undefined, jwt);
  await check(403, 'GET /user', undefined, minted.token);
  await check(201, 'POST labels', { name: 'needs: work', color: 'aabbcc' });
  await check(422, 'POST labels', { name: 'BUG' });
  await check(200, 'PATCH labels/wontfix', { new_name: 'declined' });
  await check(200, 'GET labels');

  await check(201, 'POST issues', { title: 'First', body: 'Text', labels: ['bug'] });
  await check(422, 'POST issues', {});
  repo.createIssue(null, { title: 'By a deleted account', body: null });
  repo.comment(null, 2, 'From a deleted account');
  await check(200, 'POST issues/1/labels', { labels: ['needs: work'] });
  await check(200, 'PUT issues/1/labels', { labels: ['bug', 'question'] });
  await check(200, 'DELETE issues/1/labels/bug');
  await check(404, 'DELETE issues/1/labels/bug');
  await check(200, 'PATCH issues/1', { title: 'Renamed', state: 'closed', state_reason: 'not_planned' });
  repo.editIssue(null, 1, { state: 'open' });
  await check(200, 'GET issues/1/events');
  await check(200, 'GET issues/2');
  repo.deleteIssue(repo.createIssue('ann', { title: 'Spam' }).number);
  await check(410, 'GET issues/3');

  const comment = await check(201, 'POST issues/2/comments', { body: 'Hello' });
  await check(200, `PATCH issues/comments/${comment.id}`, { body: 'Hello again' });
  await check(200, `GET issues/comments/${comment.id}`);
  await check(200, 'GET issues/2/comments');
  await check(200, 'GET issues/comments');
  await check(204, `DELETE issues/comments/${comment.id}`);

  const sha = await repo.commit('work', { files: { 'b.txt': 'new\n' }, message: 'Add b' });
  await check(201, 'POST pulls', { title: 'Work', head: 'work', base: 'main' });
  await check(422, 'POST pulls', { title: 'Work', head: 'work', base: 'main' });
  await check(200, 'PATCH pulls/4', { body: 'Closes #1' });
  await check(200, 'GET pulls/4');
  await check(200, 'GET pulls/4');
  const comments = [{ path: 'b.txt', line: 1, body: 'Why?' }];
  const draft = await check(200, 'POST pulls/4/reviews', { comments }, reviewer);
  await check(200, `POST pulls/4/reviews/${draft.id}/events`, { event: 'APPROVE' }, reviewer);
  await check(422, 'POST pulls/4/reviews', { event: 'APPROVE' });
  repo.review(null, 4, { event: 'COMMENT', body: 'Hm' });
  await check(200, 'GET pulls/4/reviews');
  await check(200, 'GET pulls/4/comments');
  await check(200, 'GET pulls/comments');

  await check(200, `GET commits/${sha}/status`);
  repo.setStatus(sha, { context: 'deploy', state: 'pending' });
  const job = repo.setCheckRun(sha, { name: 'test', status: 'completed', conclusion: 'failure', log: 'Failed' });
  repo.setCheckRun(sha, { name: 'lint', status: 'queued' });
  await check(200, `GET commits/${sha}/status`);
  await check(200, `GET commits/${sha}/check-runs`);
  const runs = await check(200, `GET actions/runs?head_sha=${sha}`);
  await check(200, `GET actions/runs/${runs.workflow_runs[0].id}/jobs`);
  await check(302, `GET actions/jobs/${job.id}/logs`);

  await check(409, 'PUT pulls/4/merge', { sha: '0'.repeat(40) });
  await check(200, 'PUT pulls/4/merge', { merge_method: 'squash', sha });
  await check(405, 'PUT pulls/4/merge');
  await check(200, 'GET pulls/4');
  await check(200, 'GET pulls?state=all');
  await check(200, 'GET issues?state=all');
  await check(200, 'GET issues/4/events');

  const { id } = repo.issue(2);
  await check(201, 'POST issues/1/sub_issues', { sub_issue_id: id });
  await check(422, 'POST issues/1/sub_issues', { sub_issue_id: id });
  await check(200, 'GET issues/1/sub_issues');
  await check(404, 'GET issues/99/sub_issues');
  await check(201, 'POST issues/1/dependencies/blocked_by', { issue_id: id });
  await check(422, 'POST issues/1/dependencies/blocked_by', { issue_id: id });
  await check(200, 'GET issues/1/dependencies/blocked_by');
  await check(404, 'GET issues/99/dependencies/blocked_by');

  repo.setLocked(2, true);
  await check(403, 'POST issues/2/comments', { body: 'Hello' }, reviewer);
  repo.transferIssue(2, await forge.addRepository('acme/other'));
  await check(301, 'GET issues/2');
  forge.renameRepository(SLUG, 'acme/gadgets');
  await check(301, `GET /repos/${SLUG}`);

  const routes = ROUTES.map(({ method, path }) => `${method} ${path}`).toSorted();
  expect([...validated].toSorted()).toEqual(routes);
  expect(Object.keys(extract.replies).toSorted()).toEqual(routes);
});

test('a wrong reply is rejected', async () => {
  const { get, openPull } = await scenario();
  await openPull('work');
  const route = 'GET /repos/{owner}/{repo}/pulls/{pull_number}';
  const pull = await get('pulls/1');

  expect(faults(route, 200, pull)).toEqual([]);
  expect(faults(route, 201, pull)).toEqual(['201 is not documented']);
  expect(faults(route, 200, { ...pull, title: undefined })).toEqual([" must have required property 'title'"]);
  expect(faults(route, 200, { ...pull, head: { ...pull.head, sha: 7 } })).toEqual(['/head/sha must be string']);
  expect(faults(route, 200, { ...pull, updated_at: 'today' })).toEqual(['/updated_at must match format "date-time"']);
});
