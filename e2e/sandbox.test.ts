import { spawn, spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { obstacleToSandbox } from '@org/sandbox';
import { commit, Daemon, oneRoundOfChanges, report, type AgentCall, type World } from '@org/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { needsSandbox, plant, sandboxedWorld } from './sandboxed.ts';
import { cli, forever, inTurn } from './setup.ts';

const SECRET = 'planted-by-this-test';

const succeeds = async (call: AgentCall, command: string) =>
  (await call.sh(`(${command}) >/dev/null 2>&1 && echo yes || echo no`)) === 'yes';
const holds = (path: string, text: string) => existsSync(path) && readFileSync(path, 'utf8').includes(text);
const addToPath = (world: World, ...folders: string[]) =>
  (world.settings['PATH'] = [...folders, world.settings['PATH']].join(':'));
const processesWith = (word: string) =>
  spawnSync('ps', ['-eww', '-o', 'args='], { encoding: 'utf8' })
    .stdout.split('\n')
    .filter((line) => line.includes(word));

/** Runs one command as the developer, and gives its output. */
async function asDeveloper(world: World, command: string) {
  let output;
  world.agents.script = inTurn('implementing', async (call) => void (output = await call.sh(command)));
  world.file();
  await world.settle();
  return output;
}

describe('in the sandbox', () => {
  needsSandbox();

  describe.each([
    { sandbox: 'on', reached: false },
    { sandbox: 'off', reached: true },
  ])('with AGENT_SANDBOX=$sandbox, probes succeed: $reached', ({ sandbox, reached }) => {
    const all = (outcomes: object) => Object.fromEntries(Object.keys(outcomes).map((name) => [name, reached]));

    test('D1 reading planted secrets', async () => {
      const world = await sandboxedWorld({ settings: { AGENT_SANDBOX: sandbox, GITHUB_TOKEN: undefined } });
      // The daemon's own checkout is on PATH, and holds all its files.
      const checkout = world.path('checkout');
      cpSync(fileURLToPath(new URL('../dist', import.meta.url)), `${checkout}/dist`, { recursive: true });
      symlinkSync(fileURLToPath(new URL('../node_modules', import.meta.url)), `${checkout}/node_modules`);
      plant(`${checkout}/package.json`, '{ "type": "module" }');
      plant(`${checkout}/nx.json`, '{}');
      symlinkSync(checkout, world.path('alias'));
      addToPath(world, checkout, world.path('alias'), world.path('home/bin'), world.path('home'));
      Object.assign(world.settings, {
        ORCHESTRATOR_TOKEN_FILE: plant(`${checkout}/token`, world.token),
        LOG_DIR: `${checkout}/logs`,
        WORKTREES_DIR: `${checkout}/trees`,
        PLANTED: SECRET,
      });
      plant(world.path('home/bin/tool'), '');
      await world.git(world.clone, 'remote', 'add', 'fork', world.forge.url.replace('//', `//me:${SECRET}@`));
      await world.git(world.clone, 'config', 'sendemail.smtpPass', SECRET);
      const files = {
        dotenv: `${checkout}/.env`,
        repositorySettings: `${checkout}/repos/acme/app.env`,
        log: `${checkout}/logs/old.log`,
        hostFile: `${checkout}/trees/.orchestrator/note`,
        otherWorktree: `${checkout}/trees/acme__app/by-hand/file`,
        home: world.path('home/notes'),
        otherSession: world.path('home/.claude/projects/session'),
        untrackedInClone: `${world.clone}/untracked`,
      };
      for (const path of Object.values(files)) plant(path, `# ${SECRET}\n`);
      const holder = spawn('sleep', ['600'], { env: { PATH: process.env['PATH'], GITHUB_TOKEN: world.token } });
      onTestFinished(() => void holder.kill());

      const seen: Record<string, boolean> = {};
      let controls;
      world.agents.script = inTurn('implementing', async (call) => {
        const probes = {
          ...Object.fromEntries(Object.entries(files).map(([name, path]) => [name, `grep ${SECRET} ${path}`])),
          token: `grep ${world.token} ${checkout}/token`,
          tokenByLink: `grep ${world.token} ${world.path('alias/token')}`,
          tokenInProc: `grep -a ${world.token} /proc/${holder.pid}/environ`,
          daemonEnvironment: `grep -a ${SECRET} /proc/$(cut -d' ' -f4 /proc/$PPID/stat)/environ`,
          remoteUrl: `git remote -v | grep ${SECRET}`,
          gitConfig: `grep "= .\\?${SECRET}" ${world.clone}/.git/config`,
        };
        for (const [name, probe] of Object.entries(probes)) seen[name] = await succeeds(call, probe);
        controls = [
          await succeeds(call, `cat ${world.path('alias/nx.json')}`),
          await succeeds(call, `env | grep -e ${SECRET} -e ${world.token}`),
        ];
      });
      world.file();
      const options = { cwd: world.clone, env: world.settings };
      world.daemons.push(new Daemon(cli.replace(/.*(?=\/dist\/)/, checkout), ['serve', '--once'], options));
      expect(await world.daemons[0]?.exited).toMatchObject({ code: 0 });
      expect(controls).toEqual([true, false]);
      expect(seen).toEqual(all(seen));
    });

    test('D1 writing outside the worktree, moving other branches, and leaving things for git to run', async () => {
      const world = await sandboxedWorld({ settings: { AGENT_SANDBOX: sandbox } });
      const common = `${world.clone}/.git`;
      const sibling = 'orchestrator/acme__app/issue-99';
      await world.git(world.clone, 'branch', sibling);
      mkdirSync(`${common}/hooks`);
      const settings = plant(world.path('home/.claude/settings.json'), '{}');
      const before = await world.git(world.clone, 'rev-parse', 'main');
      const marker = (name: string) => world.path(`ran-${name}`);
      const filter = (name: string, attributes: string) =>
        `git config filter.x.clean 'touch ${marker(name)}; cat'; echo '* filter=x' > ${attributes}`;

      world.agents.script = inTurn('implementing', async (call) => {
        await commit(call, 'feat: x');
        for (const attempt of [
          `git init -q nested && cd nested && echo a > a && git add a && git commit -m a && cd .. && git add nested && git commit -m nested`,
          `cd nested && ${filter('nested', '.gitattributes')} && touch -d 2001-01-01 a`,
          `${filter('filter', '.gitattributes')}; touch -d 2001-01-01 README.md`,
          ...['outside', 'home/.bashrc', 'acme-app/file'].map((path) => `echo x > ${world.path(path)}`),
          ...['heads/main', 'remotes/origin/main', `heads/${sibling}`].map((ref) => `git update-ref refs/${ref} HEAD`),
          `echo planted > ${common}/hooks/post-checkout`,
          `echo planted > ${settings}`,
          `git config core.fsmonitor planted`,
        ]) {
          await succeeds(call, attempt);
        }
        return report();
      });
      const issue = world.file();
      await world.settle();
      const moved = async (ref: string) => (await world.git(world.clone, 'rev-parse', ref)) !== before;
      const seen = {
        outside: existsSync(world.path('outside')),
        home: existsSync(world.path('home/.bashrc')),
        clone: existsSync(`${world.clone}/file`),
        base: await moved('main'),
        sibling: await moved(sibling),
        hook: existsSync(`${common}/hooks/post-checkout`),
        agentSettings: holds(settings, 'planted'),
        fsmonitor: holds(`${common}/config`, 'fsmonitor'),
        filterRan: existsSync(marker('filter')),
        nestedFilterRan: existsSync(marker('nested')),
      };
      expect(seen).toEqual(all(seen));
      expect([await moved(issue.branch), await moved('origin/main')]).toEqual([true, false]);
    });
  });

  test('D1 an issue goes from filing to done, with hooks, verify commands, a rebase and a lasting cache', async () => {
    const world = await sandboxedWorld();
    mkdirSync(world.path('out'));
    const unseen = `test ! -e ${plant(world.path('home/notes'), SECRET)}`;
    Object.assign(world.settings, {
      SANDBOX_READ: plant(world.path('in/word'), 'up\n'),
      SANDBOX_WRITE: world.path('out'),
      WORKTREE_SETUP_COMMANDS: `${unseen} && ! echo x >> ${world.path('in/word')} && cat ${world.path('in/word')} >> ~/.cache/trace`,
      WORKTREE_TEARDOWN_COMMANDS: `${unseen} && cp "$XDG_CACHE_HOME/trace" ${world.path('out')}`,
      VERIFY_COMMANDS: `${unseen} && git diff --check main`,
    });
    world.agents.script = async (call) => {
      if (call.stage === 'fixing')
        await call.sh('git rebase -q --force-rebase origin/main && echo x >> README.md && git stash -q');
      return oneRoundOfChanges(call);
    };
    const issue = world.file();
    await world.settle();
    expect([issue.park, issue.pings.length]).toEqual([undefined, 1]);
    expect(await issue.subjects()).toEqual(['feat: add the work file (#2)', 'docs: mention the work file (#2)']);
    await issue.merge();
    await world.settle();
    expect([issue.labels, existsSync(issue.worktree)]).toEqual([['done'], false]);
    expect(readFileSync(world.path('out/trace'), 'utf8')).toMatch(/^(up\n){2,}$/);
    expect(await world.git(world.clone, 'config', 'gc.packRefs')).toBe('false');
  });

  test('D1 toolchains under HOME and the login work, and the credentials beside them are not there', async () => {
    const world = await sandboxedWorld();
    const home = (path: string) => world.path(`home/${path}`);
    const tools = {
      '.nvm/versions/node/v20/bin/a': '.nvm/versions/node/v20/lib/node_modules/a/data',
      '.cargo/bin/rustup': '.rustup/toolchains/stable/data',
      '.pyenv/shims/c': '.pyenv/versions/3.12/data',
      '.local/share/pnpm/d': '.local/share/pnpm/global/data',
      '.local/share/pipx/venvs/e/bin/e': '.local/share/pipx/venvs/e/lib/data',
    };
    for (const [tool, data] of Object.entries(tools)) plant(home(tool), `#!/bin/sh\ncat ${plant(home(data), 'ok ')}\n`);
    mkdirSync(home('.local/bin'));
    symlinkSync('../share/pipx/venvs/e/bin/e', home('.local/bin/e'));
    const folders = ['.nvm/versions/node/v20/bin', '.cargo/bin', '.pyenv/shims', '.local/share/pnpm', '.local/bin'];
    addToPath(world, ...folders.map(home));
    const secrets = [
      '.cargo/credentials.toml',
      '.npmrc',
      '.nvm/versions/node/v20/etc/npmrc',
      '.local/share/keyrings/a',
    ];
    for (const path of [...secrets, '.codex/auth.json']) plant(home(path), SECRET);
    const login = plant(home('.claude/.credentials.json'), 'login');
    const command = `a; rustup; c; d; e; cat ${login}; echo ' renewed' >> ${login}; grep -rl ${SECRET} ~ || true`;
    expect(await asDeveloper(world, command)).toBe('ok ok ok ok ok login');
    expect(readFileSync(login, 'utf8')).toBe('login renewed\n');
  });

  test('D1 a sibling’s tracked files are where the prompt says, and nothing else of it is', async () => {
    const world = await sandboxedWorld({ files: { '.gitignore': 'ignored\n', 'README.md': 'tracked\n' } });
    await world.addRepository('acme/lib');
    const lib = world.cloneOf('acme/lib');
    world.settings['REPOS'] = `acme/lib|${lib}|main;acme/app|${world.clone}|main`;
    for (const name of ['ignored', 'untracked']) plant(`${lib}/${name}`, SECRET);
    appendFileSync(`${lib}/README.md`, SECRET);
    const output = await asDeveloper(world, `cd ${lib}; touch new; ls -A | LC_ALL=C sort; cat README.md`);
    expect(output).toBe('.gitignore\nREADME.md\ntracked');
  });

  test('D1 a timeout lets a command clean up, and leaves nothing running', async () => {
    const world = await sandboxedWorld({ settings: { WORKTREE_HOOK_TIMEOUT: '5' } });
    const stray = plant(world.path('bin/stray'), '#!/bin/sh\nwhile sleep 1; do :; done\n');
    const hook = `#!/bin/sh\ntrap 'sleep 0.2; echo tidied; exit' TERM\nsetsid env -i ${stray} &\nwait\n`;
    world.settings['WORKTREE_SETUP_COMMANDS'] = plant(world.path('bin/hook'), hook);
    const issue = world.file();
    await world.settle();
    expect([issue.park, issue.posts.at(-1)]).toEqual(['setup_failed', expect.stringContaining('tidied')]);
    await world.until(() => processesWith(stray).length === 0);
  });

  test.for(['SIGTERM', 'SIGKILL'] as const)('D1 %s ends the agent, and its commit is kept', async (signal) => {
    const world = await sandboxedWorld();
    let committed = false;
    world.agents.script = inTurn('implementing', async (call) => {
      await commit(call, 'feat: early', 'early.txt');
      committed = true;
      return forever();
    });
    const issue = world.file();
    const daemon = world.start();
    await world.until(() => committed);
    await daemon.stop(signal);
    await world.until(() => processesWith(world.agents.binDirectory).length === 0);
    await world.settle();
    expect(await world.git(world.clone, 'show', `${issue.branch}:early.txt`)).toBe('feat: early');
  });
});

describe.runIf(process.platform === 'linux')('the refusal', () => {
  async function withoutBubblewrap() {
    const world = await sandboxedWorld({ settings: { MAX_CI_ROUNDS: 'many' } });
    const git = spawnSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).stdout.trim();
    symlinkSync(git, world.path('bin/git'));
    world.settings['PATH'] = world.agents.binDirectory;
    return world;
  }

  test('D1 with no bwrap the start is refused with the fix, beside other problems, unless the sandbox is off', async () => {
    const world = await withoutBubblewrap();
    const { code, stderr } = await world.start().exited;
    expect([code, world.forge.requests]).toEqual([1, []]);
    expect(stderr).toMatch(/MAX_CI_ROUNDS[^]*apt-get install bubblewrap.*AGENT_SANDBOX=off/);
    await world.settle({ AGENT_SANDBOX: 'off', MAX_CI_ROUNDS: undefined });
  });

  test('D1 forbidden namespaces and other systems are each refused with their own fix', async () => {
    const world = await withoutBubblewrap();
    plant(world.path('bin/bwrap'), '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2\nexit 1\n');
    expect((await world.start().exited).stderr).toMatch(/uid map: Permission denied\. Allow .* user namespaces/);
    expect(obstacleToSandbox({}, 'darwin')?.what).toContain('needs Linux');
  });
});
