import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BUILT_CLI, Daemon, OPERATOR, type World } from '@org/testing';
import { withRig, type Rig } from '../rig.ts';
import type { Figure, Result, Scenario } from '../scenario.ts';
import { seedInReview } from '../seed.ts';
import { Stopwatch } from '../stopwatch.ts';

interface Size {
  readonly files: number;
  readonly comments: number;
  readonly inReview: number;
  readonly records: number;
}

const SMALL: Size = { files: 1, comments: 0, inReview: 1, records: 100 };
const LARGE: Size = { files: 50_000, comments: 1000, inReview: 100, records: 100_000 };
const REMARK = 'The same happens here, on the latest release, with the default settings and a fresh clone. ';

function sourceFiles(count: number): Record<string, string> {
  const file = (index: number): string[] => [`src/${index % 500}/${index}.js`, `export default ${index};\n`];
  return Object.fromEntries(Array.from({ length: count }, (_, index) => file(index))) as Record<string, string>;
}

/** Repeats what the daemon has recorded, for other issues and over the last weeks. */
function growAnalytics(world: World, count: number): void {
  const real = world.events('analytics.jsonl');
  const lines = Array.from({ length: count }, (_, index) => {
    const ts = new Date(Date.now() - (count - index) * 20_000).toISOString();
    return `${JSON.stringify({ ...real[index % real.length], ts, issue: 1000 + Math.floor(index / real.length) })}\n`;
  });
  appendFileSync(world.path('logs/analytics.jsonl'), lines.join(''));
}

/** A source checkout keeps its settings in its own root, where `init` and `local` must not write. */
function installedCopy(world: World): string {
  cpSync(dirname(BUILT_CLI), world.path('install/dist'), { recursive: true });
  writeFileSync(world.path('install/package.json'), '{ "type": "module" }');
  symlinkSync(join(BUILT_CLI, '../../node_modules'), world.path('install/node_modules'));
  return world.path('install/dist/orchestrator.js');
}

/** Debian's `pg_virtualenv` keeps a server of its own on loopback, until the shell inside it ends. */
async function withDatabase(use: (url: string) => Promise<void>): Promise<void> {
  const script = 'echo "postgresql://$PGUSER:$PGPASSWORD@127.0.0.1:$PGPORT/postgres" >&3; read -r _; true';
  const child = spawn('pg_virtualenv', ['-t', 'sh', '-c', script], { stdio: ['pipe', 'ignore', 'inherit', 'pipe'] });
  const exited = once(child, 'exit');
  const [url] = (await Promise.race([once(child.stdio[3] ?? child, 'data'), exited]).catch(() => [])) as unknown[];
  if (!Buffer.isBuffer(url)) return console.warn("  `analytics sync` is left out: it needs Debian's postgresql.");
  try {
    await use(String(url).trim());
  } finally {
    child.stdin?.end();
    await exited;
  }
}

async function timeCommands(rig: Rig, size: Size): Promise<Figure[]> {
  const { world } = rig;
  const watch = new Stopwatch();
  const cli = installedCopy(world);
  const run = (...args: string[]): Daemon => world.start(args);
  const runInstalled = (command: string): Daemon => {
    const env = { ...world.settings, ORCHESTRATOR_SKIP_DOTENV: undefined };
    const started = new Daemon(cli, [command], { cwd: world.clone, env });
    world.daemons.push(started);
    return started;
  };
  await seedInReview(world, world.repo, size.inReview);
  await world.settle();
  const issue = world.file();
  for (let count = 0; count < size.comments; count++) issue.reply(REMARK.repeat(5));

  await watch.toExit('`serve --once`, a new issue to its ping', () => run('serve', '--once'));
  if (issue.pings.length === 0) throw new Error('The issue did not reach its ping.');
  growAnalytics(world, size.records);
  await watch.medianOf('`serve --once`, nothing to do', () => run('serve', '--once'));
  await watch.medianOf('`status`', () => run('status'), 300);
  for (const command of ['logs', 'explain'])
    await watch.medianOf(`\`${command}\``, () => run(command, `${issue.number}`));
  await watch.toExit('`doctor`', () => run('doctor'));
  await watch.toLink('`dashboard`, until it listens', () => run('dashboard'));
  await watch.toLink('`local`, its first start, until it listens', () => runInstalled('local'));
  await withDatabase((url) => watch.toExit('`analytics sync`', () => run('analytics', 'sync', '--db-url', url)));

  world.repo.editIssue(OPERATOR, issue.pull.number, { state: 'closed' });
  await watch.toExit('`serve --once`, its pull request closed', () => run('serve', '--once'));
  await watch.toExit('`cleanup`', () => run('cleanup'));
  await watch.toExit('`init`', () => runInstalled('init'));
  return watch.figures;
}

function onInput(size: Size): Promise<Result> {
  return withRig({ files: sourceFiles(size.files) }, async (rig) => ({ figures: await timeCommands(rig, size) }));
}

export const commands: readonly Scenario[] = [
  {
    name: 'cli',
    title: 'Commands that take no input',
    run: () =>
      withRig({}, async ({ world }) => {
        const watch = new Stopwatch();
        for (const command of ['--help', 'graph', 'systemd-unit'])
          await watch.medianOf(`\`${command}\``, () => world.start([command]));
        await watch.toExit('`demo`', () => world.start(['demo']));
        return { figures: watch.figures };
      }),
  },
  {
    name: 'cli-small',
    title: 'Commands, with one file, one issue in review and 100 records',
    run: () => onInput(SMALL),
  },
  {
    name: 'cli-large',
    title: 'Commands, with 50,000 files, a thread of 1,000 comments, 100 issues in review and 100,000 records',
    run: () => onInput(LARGE),
  },
];
