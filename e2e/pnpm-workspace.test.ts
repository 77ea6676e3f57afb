import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { obstacleToPostgres, query, startDatabase } from './postgres.ts';
import { needsSandbox, plant, sandboxedWorld } from './sandboxed.ts';

const run = promisify(execFile);

const PACKAGES_TOKEN = 'token-of-the-package-server';
const PNPM = fileURLToPath(new URL('real-agents/node_modules/pnpm/bin/pnpm.cjs', import.meta.url));

needsSandbox(
  (existsSync(PNPM) ? undefined : 'pnpm is not installed. Run `npm run agents:install`.') ?? obstacleToPostgres,
);

async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

/** Serves one package, to those who have the token. */
async function startPackageServer() {
  const directory = mkdtempSync(join(tmpdir(), 'package-'));
  const manifest = { name: '@acme/answer', version: '1.0.0' };
  plant(join(directory, 'package/package.json'), JSON.stringify(manifest));
  plant(join(directory, 'package/index.js'), 'module.exports = 42;\n');
  const tarball = (await run('tar', ['-czf', '-', 'package'], { cwd: directory, encoding: 'buffer' })).stdout;
  rmSync(directory, { recursive: true });

  const downloads: string[] = [];
  const server = createServer(({ url = '', headers }, response) => {
    if (headers.authorization !== `Bearer ${PACKAGES_TOKEN}`) return void response.writeHead(401).end();
    if (url.endsWith('.tgz')) {
      downloads.push(url);
      return void response.end(tarball);
    }
    const dist = {
      tarball: `http://${headers.host}/@acme/answer/-/answer-1.0.0.tgz`,
      integrity: `sha512-${createHash('sha512').update(tarball).digest('base64')}`,
    };
    const versions = { '1.0.0': { ...manifest, dist } };
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ name: manifest.name, 'dist-tags': { latest: '1.0.0' }, versions }));
  });
  onTestFinished(() => void server.close());
  return { host: `127.0.0.1:${await listen(server)}`, downloads };
}

const API_TEST = `const { execFileSync } = require('node:child_process');
const sql = 'create table if not exists answers (n int); insert into answers values (' + require('@acme/answer') + ')';
execFileSync('psql', [process.env.DATABASE_URL, '-c', sql]);
`;

test(
  'D1 D20 a pnpm workspace with a private package and a database reaches the ping',
  { timeout: 180_000 },
  async () => {
    const packages = await startPackageServer();
    const world = await sandboxedWorld({
      files: {
        '.gitignore': 'node_modules\npnpm-lock.yaml\n',
        '.npmrc': `registry=http://${packages.host}/\nupdate-notifier=false\n`,
        'package.json': '{ "private": true }',
        'pnpm-workspace.yaml': 'packages:\n  - packages/*\n',
        'packages/api/package.json': JSON.stringify({
          name: 'api',
          scripts: { test: 'node test.js' },
          dependencies: { '@acme/answer': '1.0.0' },
        }),
        'packages/api/test.js': API_TEST,
      },
    });
    const database = await startDatabase();
    const pnpmHome = world.path('home/.local/share/pnpm');
    mkdirSync(pnpmHome, { recursive: true });
    symlinkSync(PNPM, join(pnpmHome, 'pnpm'));
    Object.assign(world.settings, {
      PATH: `${pnpmHome}:${world.settings['PATH']}`,
      PNPM_HOME: pnpmHome,
      WORKTREE_SETUP_COMMANDS: 'pnpm install',
      VERIFY_COMMANDS: 'pnpm --recursive test',
      PASS_ENV: 'PACKAGES_TOKEN,DATABASE_URL',
      SANDBOX_READ: '~/.npmrc',
      PACKAGES_TOKEN,
      DATABASE_URL: database,
    });
    plant(world.path('home/.npmrc'), `//${packages.host}/:_authToken=\${PACKAGES_TOKEN}\n`);

    const issue = world.file();
    await world.settle();
    expect(issue.posts.at(-1)).toMatch(/^:bell:/);
    const stdout = await query(database, 'select distinct n from answers');
    expect(stdout).toBe('42');
    expect(packages.downloads, 'the second worktree installs from the cache').toHaveLength(1);
    const said = [...issue.posts, ...issue.pullPosts, readFileSync(world.path('logs/orchestrator.log'), 'utf8')];
    expect(said.join()).not.toContain(PACKAGES_TOKEN);
  },
);
