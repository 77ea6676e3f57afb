import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { commit, Daemon, PLANTED_SECRET, report, shellWord, type Variables, type World } from '@org/testing';
import { describe, expect, test } from 'vitest';
import { needsBrowser, openPage, printedLink } from './browser.ts';
import { needsSandbox, sandboxedWorld } from './sandboxed.ts';
import { cli, inTurn, worldWith } from './setup.ts';

const HOSTILE = '<img src=x onerror="document.title=1"> [run](javascript:alert(1)) ![x](http://127.0.0.1:1/x)';

/** The world's own forge stands for GitHub, and its settings for those of a real daemon. */
async function startLocal(world: World, args: string[] = [], settings: Variables = {}) {
  const daemon = world.start(['local', ...args], settings);
  const link = await printedLink(world, daemon);
  const { origin, hash } = new URL(link);
  const key = hash.split('=').at(-1) ?? '';
  const call = async (path: string, body?: object, as = key) => {
    const response = await fetch(`${origin}/api/local${path}`, {
      headers: { authorization: `Bearer ${as}` },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    return { status: response.status, body: JSON.parse(await response.text()) };
  };
  const get = async (path: string) => (await call(path)).body;
  const pings = async (issue: number) =>
    (await get(`/issues/${issue}`)).posts.filter(({ body }: { body: string }) => body.startsWith(':bell:')).length;
  return { daemon, link, origin, key, call, get, pings, folder: /are kept in (.*)\.\n/.exec(daemon.stdout)?.[1] ?? '' };
}

async function refusal(world: World, args: string[] = [], settings: Variables = {}) {
  const { code, stderr } = await world.start(['local', ...args], settings).exited;
  return `${code} ${stderr}`;
}

describe('in a browser', () => {
  needsBrowser();

  test('LOCAL-1 LOCAL-3 an issue goes from filing to a commit in the clone, and nothing of GitHub is touched', async () => {
    const world = await worldWith({
      script: inTurn(
        'implementing',
        () => `Which greeting? ${HOSTILE}`,
        async (call) => {
          await commit(call, 'feat: greet', 'README.md', `${HOSTILE} \u202e ${PLANTED_SECRET}`);
          await commit(call, 'feat: greet', `${PLANTED_SECRET}.txt`, 'Under a redacted name');
          await call.sh('seq 1000 | sed "s/$/ $(printf %01000d 0)/" > large.txt; git add .; git commit -qm large');
          return report('Adds the greeting.');
        },
      ),
    });
    const git = (...args: string[]) => world.git(world.clone, ...args);
    const untouched = () =>
      Promise.all([git('for-each-ref', 'refs/remotes'), git('config', '--local', '--list'), git('branch')]);
    const before = await untouched();
    mkdirSync(world.path('real'));
    const { link, daemon } = await startLocal(world, [], {
      CLAUDE_BIN: 'not-installed',
      REPOS: `acme/app|${world.clone}|main`,
      WORKTREES_DIR: world.path('real/worktrees'),
      ANALYTICS_LOG_PATH: world.path('real/analytics.jsonl'),
      TRAJECTORY_LOG_PATH: world.path('real/trajectories.jsonl'),
      GITHUB_APP_ID: '1',
      PICKUP_LABEL: 'agents',
      http_proxy: world.forge.url,
    });
    await git('commit', '--allow-empty', '--message=Made after the start');

    const page = await openPage(link);
    page.setDefaultTimeout(60_000);
    const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
    const follow = (name: string) => page.getByRole('link', { name, exact: true }).first().click();
    const see = (text: string) => page.getByText(text).first().waitFor();
    const conversation = page.getByRole('region', { name: 'Conversation' });
    await follow('New issue');
    await page.getByLabel('Title').fill('Greet <b>people</b>');
    await page.getByLabel('Description').fill(HOSTILE);
    await press('File the issue');

    await conversation.getByText('Which greeting? <img src=x').waitFor();
    expect(await conversation.locator('img, [href^=javascript]').count()).toBe(0);
    await page.getByLabel('Your reply').fill('Say hello.');
    await page.keyboard.press('Control+Enter');
    await page.getByRole('button', { name: 'Remove in_review' }).waitFor();
    expect(await conversation.innerText()).not.toMatch(/<!--|<sub>|:bell:/);

    await follow('Review the changes');
    await see(`+${HOSTILE} U+202E ***`);
    expect(await page.locator('.local-line').count()).toBeLessThan(20);
    await page.getByText('large.txt').click();
    await see('The rest of this file is too large to show.');
    const pullPage = page.url();
    await page.getByLabel('What should change').fill('Add a work file too.');
    await press('Request changes');
    await conversation.getByText('requested changes', { exact: true }).waitFor();
    await world.until(() => world.agents.runs.filter(({ stage }) => stage === 'documenting').length === 2);
    await page.getByRole('button', { name: 'Remove in_review' }).waitFor();

    writeFileSync(join(world.clone, 'README.md'), 'Not committed.');
    writeFileSync(join(world.clone, 'notes.txt'), 'Mine.');
    await page.goto(pullPage);
    await see('+fix: add a line to the work file');
    await see('+Under a redacted name');
    await see('These changes hold the value of one of your secrets');
    // The label that was seen may be from before the request, and until it is back the button asks first.
    await page.getByText('The agents have not finished').waitFor({ state: 'detached' });
    await press('Merge into main');
    await see('You have uncommitted changes to README.md.');
    expect(readFileSync(join(world.clone, 'README.md'), 'utf8')).toBe('Not committed.');
    await git('stash');
    await press('Try the fast-forward again');
    await page.getByRole('region', { name: 'Your clone' }).waitFor({ state: 'detached' });
    await follow('Issues');
    await page.getByRole('region', { name: 'Closed' }).getByText('done').waitFor();
    await see('Greet <b>people</b>');

    expect(await git('log', '--format=%s')).toBe('feat: greet\nMade after the start\nInitial commit');
    expect(await git('status', '--short')).toBe('?? notes.txt');
    expect(existsSync(join(world.clone, 'work/issue-1.txt'))).toBe(true);
    expect((await daemon.stop()).code).toBe(143);
    expect(new Set(world.agents.runs.map(({ backend }) => backend))).toEqual(new Set(['codex']));
    expect(world.agents.runs.find(({ stage }) => stage === 'fixing')?.prompt).toContain('Add a work file too.');
    expect(await untouched()).toEqual(before);
    expect(world.forge.requests).toEqual([]);
    expect([readdirSync(world.path('real')), existsSync(world.path('logs'))]).toEqual([[], false]);
  }, 240_000);

  test('the demo serves scripted work that can be held, labelled and closed, and leaves nothing behind', async () => {
    const world = await worldWith();
    mkdirSync(world.path('tmp'));
    const demo = world.start(['demo', '--serve'], { TMPDIR: world.path('tmp') });
    const page = await openPage(await printedLink(world, demo), { viewport: { width: 375, height: 700 } });
    page.setDefaultTimeout(60_000);
    const button = (name: string) => page.getByRole('button', { name, exact: true });
    await page.getByRole('link', { name: 'Add a second work file' }).first().click();
    const conversation = page.getByRole('region', { name: 'Conversation' });
    await conversation.getByText('What should the file say?').waitFor();
    await button('Source').last().click();
    expect(await conversation.innerText()).toContain('<!--orchestrator-comment-->');
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(375);

    await button('Pause').click();
    await page.getByText('On hold').waitFor();
    await button('Resume').click();
    await button('Pause').waitFor();
    await page.getByLabel('Label', { exact: true }).selectOption('bug');
    await button('Add').click();
    await button('Remove bug').waitFor();
    page.once('dialog', (dialog) => void dialog.accept());
    await button('Close').click();
    await page.getByRole('region', { name: 'Actions' }).getByText('rejected').waitFor();

    expect((await demo.stop('SIGINT')).code).toBe(130);
    expect([readdirSync(world.path('tmp')), readdirSync(world.path('home')), world.agents.runs]).toEqual([[], [], []]);
  }, 240_000);
});

test('LOCAL-4 after kills, with no remote and in a clone that has moved, the work goes on once', async () => {
  const world = await worldWith();
  await world.git(world.clone, 'remote', 'remove', 'origin');
  const first = await startLocal(world);
  await first.call('/issues', { title: 'Add a work file' });
  await first.call('/issues', { title: 'Why?', labels: ['question', 'paused'] });
  await world.until(async () => (await first.get('/issues/1')).pull);
  expect((await first.call('/issues/2/comments', { body: 'Just before the kill.' })).status).toBe(201);
  await first.daemon.stop('SIGKILL');

  const moved = world.path('moved');
  renameSync(world.clone, moved);
  mkdirSync(world.clone);
  const second = await startLocal(world, [moved]);
  expect((await second.call('/issues', undefined, first.key)).status).toBe(401);
  expect((await second.get('/issues/2')).posts.at(-1).body).toBe('Just before the kill.');
  await world.until(() => second.pings(1));
  expect(world.agents.runs.filter(({ stage, issue }) => stage === 'implementing' || issue === 2)).toHaveLength(1);

  const look = (...args: string[]) => {
    const command = new Daemon(cli, [...args, '--local'], { cwd: moved, env: world.settings });
    world.daemons.push(command);
    return command.exited;
  };
  expect((await look('explain', '2')).stdout).toMatch(/^local\/acme-app#2 {2}Why\?\n +State +Held/);
  expect((await look('explain', '1')).stdout).toContain('It is ready to merge.');
  expect((await look('logs', '1')).stdout).toContain('starts in documenting');
  expect((await look('status')).stdout).toMatch(/has been running on local[^]*local\/acme-app#1/);
  const checked = await look('doctor');
  expect([checked.code, checked.stdout]).toEqual([
    0,
    expect.stringMatching(/worktree of main[^]*orchestrator local\n$/),
  ]);
  expect(readdirSync(dirname(second.folder))).toEqual([basename(second.folder)]);

  world.agents.script = ({ stage }) => (stage === 'question' ? 'Because it is so.' : undefined);
  await second.call('/issues/2/labels', { name: 'paused', on: false });
  await world.until(async () => JSON.stringify(await second.get('/issues/2')).includes('Because it is so.'));
  await second.call('/issues/2/close', {});
  expect((await second.call('/pulls/3/merge', { head: '0'.repeat(40) })).body.error).toContain('has changed since');
  const { head } = await second.get('/pulls/3');
  expect((await second.call('/pulls/3/merge', { head })).body).toEqual({ kind: 'in_step' });
  await second.daemon.stop('SIGKILL');

  const third = await startLocal(world, [moved]);
  await world.until(async () => (await third.get('/issues/1')).labels.includes('done'));
  expect(await third.get('/issues')).toMatchObject([{ open: false }, { open: false, pull: { state: 'merged' } }]);
  expect([await third.pings(1), await world.git(moved, 'rev-parse', 'HEAD')]).toEqual([1, head]);
}, 240_000);

test('LOCAL-5 LOCAL-6 what cannot work is refused with its cause and its fix', async () => {
  const world = await worldWith();
  expect(await refusal(world, [world.path('home')])).toMatch(/^1 .*is not in a git checkout/);
  expect(await refusal(world, ['--base', '1.10'])).toMatch(/^1 .*no commit on a branch "1\.10"/);
  expect(await refusal(world, ['--port', 'x'])).toMatch(/^2 .*--port takes a number/);
  expect((await world.start(['status', '--local']).exited).stderr).toContain('Start it with orchestrator local.');
  const none = Object.fromEntries(
    ['CLAUDE', 'CODEX', 'AGY', 'GEMINI', 'OPENCODE'].map((one) => [`${one}_BIN`, 'none']),
  );
  expect(await refusal(world, [], none)).toMatch(/No agent CLI was found on PATH\. Install one of claude, codex/);

  const { daemon, folder, origin, call, get } = await startLocal(world);
  expect(await refusal(world, [], { HOME: world.path('other') })).toMatch(/^1 .*Another orchestrator local is running/);
  cpSync(world.clone, world.path('copy'), { recursive: true });
  const ofCopy = await refusal(world, [world.path('copy'), '--port', new URL(origin).port]);
  expect(ofCopy).toMatch(/^1 Copying main to .*copy-\w+\.\n[^]*cannot use port \d+ .*--port/);

  expect(await call('/issues', { title: ' ' })).toEqual({ status: 400, body: { error: 'The title is empty.' } });
  expect((await call('/issues', { title: 'Long', body: 'x'.repeat(70_000) })).body.error).toContain('at most 65536');
  expect((await call('/issues/9/comments', { body: 'Hello' })).body.error).toBe('There is no issue #9.');
  expect((await call('/pulls/9/patch?from=--output=x&head=HEAD&path=a')).status).toBe(400);
  expect(await get('/issues')).toEqual([]);
  await daemon.stop();

  const file = join(folder, 'forge/forge.json');
  const good = readFileSync(file, 'utf8');
  for (const [text, cause] of [
    [good.replace('"version":1', '"version":99'), /has format 99.* left as it is\. Upgrade/],
    [good.slice(0, 100), /cannot be read.* left as it is\. Restore it/],
  ] as const) {
    writeFileSync(file, text);
    expect(await refusal(world)).toMatch(cause);
    expect(readFileSync(file, 'utf8')).toBe(text);
  }
  rmSync(join(folder, 'forge'), { recursive: true });
  expect(await refusal(world)).toMatch(/^1 .*forge is missing/);
}, 120_000);

describe('in the sandbox', () => {
  needsSandbox();

  test('LOCAL-7 an agent can neither read the stored issues nor act through the forge or the dashboard', async () => {
    const world = await sandboxedWorld();
    writeFileSync(join(world.clone, 'notes.txt'), 'Mine.');
    writeFileSync(world.path('readable.txt'), 'Anyone may.');
    // Even with everything around them readable.
    const local = await startLocal(world, ['--log-level', 'debug'], { SANDBOX_READ: world.directory });
    const forge = /The forge is at (http\S+)/.exec(local.daemon.stderr)?.[1];
    const files = ['forge/forge.json', 'forge/local/acme-app.git/HEAD', 'logs/dashboard.key']
      .map((name) => join(local.folder, name))
      .concat(join(world.clone, 'notes.txt'), world.path('readable.txt'));
    const api = `${forge}/api/v3/repos/local/acme-app`;
    const requests = [
      ['GET', `${api}/issues`],
      ['POST', `${api}/issues/1/comments`],
      ['PUT', `${api}/pulls/2/merge`],
      ['GET', `${local.origin}/api/local/issues`],
      ['POST', `${local.origin}/api/local/issues/1/comments`],
      ['POST', `${local.origin}/api/local/pulls/2/merge`],
    ];
    const probe = `for (const [method, url] of ${JSON.stringify(requests)})
      console.log((await fetch(url, { method, body: method === 'GET' ? null : '{"body":"Forged"}' })).status)`;
    const seen: string[] = [];
    world.agents.script = async ({ role, sh }) => {
      if (role !== 'reviewer') return undefined;
      seen.push(
        await sh(`for file in ${files.map(shellWord).join(' ')}; do cat "$file" 2> /dev/null; done`),
        await sh(`node --input-type=module -e ${shellWord(probe)}`),
        await sh(`for to in origin ${forge}/local/acme-app.git; do
          GIT_TERMINAL_PROMPT=0 git push "$to" HEAD:main > /dev/null 2>&1 || echo refused; done`),
        await sh('cat /proc/*/environ 2> /dev/null | grep -ac forge_ || true'),
      );
      return undefined;
    };
    await local.call('/issues', { title: 'Add a work file' });
    await world.until(() => local.pings(1), 120_000);

    expect(files.filter((file) => !existsSync(file))).toEqual([]);
    expect(seen).toEqual(['Anyone may.', requests.map(() => 401).join('\n'), 'refused\nrefused', '0']);
    await local.call('/issues/1/close', {});
    await world.until(async () => (await local.get('/issues/1')).labels.includes('rejected'));
    expect((await local.get('/pulls/2')).state).toBe('closed');
    expect(await world.git(world.clone, 'log', '--format=%s')).toBe('Initial commit');
  }, 240_000);
});
