// The forge under GitHub's own client, so that it is not only ours that can talk to it.
import { execFile, spawnSync } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { scenario, SLUG } from './test/scenario.ts';

const GH = spawnSync('sh', ['-c', 'command -v gh'], { encoding: 'utf8' }).stdout.trim();
const ABSENT = "GitHub's CLI, `gh`, is not on PATH. Debian has it in the package `gh`.";
const NO_CALLS_HOME = { GH_NO_UPDATE_NOTIFIER: '1', GH_TELEMETRY: 'false', DO_NOT_TRACK: '1' };

beforeEach(({ skip }) => {
  if (!GH && process.env['CI']) throw new Error(ABSENT);
  skip(!GH, ABSENT);
});

interface Outcome {
  readonly code: unknown;
  readonly stdout: string;
  readonly stderr: string;
}

async function withGh() {
  const world = await scenario();
  const { forge } = world;
  const home = await mkdtemp(join(tmpdir(), 'gh-home-'));
  onTestFinished(() => rm(home, { recursive: true, force: true }));

  /** The path is under the repository, or under the API's root if it starts with a slash. */
  const run = (path: string, args: string[] = [], { token = world.token, stdin = '' } = {}) => {
    // Given only a host, `gh` would speak HTTPS.
    const url = forge.apiUrl + (path.startsWith('/') ? path : `/repos/${SLUG}/${path}`);
    const env = { ...NO_CALLS_HOME, HOME: home, GH_HOST: new URL(url).host, GH_ENTERPRISE_TOKEN: token };
    return new Promise<Outcome>((resolve) => {
      const child = execFile(GH, ['api', url, ...args], { cwd: home, env }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
      child.stdin?.on('error', () => {}).end(stdin);
    });
  };
  const gh = async (path: string, ...args: string[]) => {
    const { code, stdout, stderr } = await run(path, args);
    expect(code, stderr).toBe(0);
    return stdout.trim();
  };
  return { ...world, run, gh };
}

const failed = (text: string) => ({ code: 1, stderr: expect.stringContaining(text) });

test('gh reads the account, issues, a pull request and its checks, and follows redirects', async () => {
  const { forge, repo, openPull, gh } = await withGh();
  repo.createIssue('ann', { title: 'Grüße 🎉', labels: ['workflow:ready'] });
  const { headSha } = await openPull('work');
  const job = repo.setCheckRun(headSha, { name: 'test', status: 'completed', conclusion: 'failure', log: '1 failed' });

  expect(await gh('/user', '--jq', '.login')).toBe('bot');
  expect(await gh('issues', '-X', 'GET', '-f', 'labels=Workflow:Ready', '--jq', '.[].title')).toBe('Grüße 🎉');
  expect(await gh('pulls/2', '--jq', '.head.sha')).toBe(headSha);
  expect(await gh('commits/work/check-runs', '--jq', '.check_runs[].conclusion')).toBe('failure');
  expect(await gh(`actions/jobs/${job.id}/logs`)).toBe('1 failed');

  forge.renameRepository(SLUG, 'acme/gadgets');
  expect(await gh('issues/1', '--jq', '.repository_url')).toBe(`${forge.apiUrl}/repos/acme/gadgets`);
});

test('gh files, labels, comments on and closes an issue', async () => {
  const { repo, run, gh } = await withGh();
  await gh('issues', '-f', 'title=From gh', '-f', 'labels[]=bug', '-f', 'labels[]=needs a/b');
  await gh('issues/1/labels', '-f', 'labels[]=paused');
  await gh(`issues/1/labels/${encodeURIComponent('needs a/b')}`, '-X', 'DELETE');
  await run('issues/1/comments', ['--input', '-'], { stdin: JSON.stringify({ body: 'é\r\n"日本語"' }) });
  const id = await gh('issues/1/comments', '-f', 'body=Mistake', '--jq', '.id');
  expect(await gh(`issues/comments/${id}`, '-X', 'DELETE')).toBe('');
  await gh('issues/1', '-X', 'PATCH', '-f', 'state=closed', '-f', 'state_reason=not_planned');

  expect(repo.issue(1)).toMatchObject({ author: 'bot', labels: ['bug', 'paused'], stateReason: 'not_planned' });
  expect(repo.comments(1)).toMatchObject([{ body: 'é\r\n"日本語"' }]);
});

test('gh opens, approves and merges a pull request', async () => {
  const { forge, repo, run, gh } = await withGh();
  repo.createIssue('ann', { title: 'First' });
  const sha = await repo.commit('work', { files: { 'b.txt': '' }, message: 'Work' });
  await gh('pulls', '-f', 'title=Work', '-f', 'head=work', '-f', 'base=main', '-f', 'body=Closes #1');
  await run('pulls/2/reviews', ['-f', 'event=APPROVE'], { token: forge.addUser('ann') });
  const merged = await gh('pulls/2/merge', '-X', 'PUT', '-f', 'merge_method=squash', '-f', `sha=${sha}`, '-q', '.sha');

  expect(repo.reviews(2)).toMatchObject([{ author: 'ann', state: 'APPROVED' }]);
  expect([await repo.head('main'), repo.issue(1).state]).toEqual([merged, 'closed']);
});

test('gh --paginate gets each row once, by cursor and by page number', async () => {
  const { forge, repo, gh } = await withGh();
  const all = Array.from({ length: 201 }, (_, index) => String(index + 1));
  for (const text of all) {
    repo.createIssue('ann', { title: text });
    repo.comment('ann', 1, text);
  }
  expect(await gh('issues?direction=asc', '--paginate', '--jq', '.[].title')).toBe(all.join('\n'));
  expect(await gh('issues/1/comments', '--paginate', '--jq', '.[].body')).toBe(all.join('\n'));
  expect(forge.requests).toHaveLength(6);
});

test('gh gets a 304 for its ETag until the issue changes, and pays only for the others', async () => {
  const { forge, repo, run, gh } = await withGh();
  forge.conditions.rateLimit = { limit: 2, windowMs: 60_000 };
  repo.createIssue('ann', { title: 'First' });
  const etag = /^etag: (\S+)/im.exec(await gh('issues/1', '--include'))?.[1];
  const again = () => run('issues/1', ['--include', '-H', `If-None-Match: ${etag}`]);

  expect((await again()).stdout).toMatch(/^HTTP\/1.1 304[^]*^x-ratelimit-remaining: 1/im);
  repo.addLabel('ann', 1, 'bug');
  expect((await again()).stdout).toMatch(/^HTTP\/1.1 200[^]*^x-ratelimit-remaining: 0/im);
  expect(await again()).toMatchObject(failed('API rate limit exceeded for bot. (HTTP 403)'));
});

test('gh fails with the cause of each refusal', async () => {
  const { repo, openPull, run } = await withGh();
  await openPull('work');
  repo.deleteIssue(repo.createIssue('ann', { title: 'Deleted' }).number);

  expect(await run('/user', [], { token: 'unknown' })).toMatchObject(failed('Bad credentials (HTTP 401)'));
  expect(await run('issues/9')).toMatchObject(failed('Not Found (HTTP 404)'));
  expect(await run('issues/2')).toMatchObject(failed('This issue was deleted (HTTP 410)'));
  expect(await run('issues', ['--input', '-'], { stdin: '{' })).toMatchObject(failed('parsing JSON (HTTP 400)'));

  const second = await run('pulls', ['-f', 'title=Again', '-f', 'head=work', '-f', 'base=main']);
  expect(second).toMatchObject(failed('Validation Failed (HTTP 422)'));
  expect(JSON.parse(second.stdout).errors).toMatchObject([{ message: 'A pull request already exists for acme:work.' }]);
});
