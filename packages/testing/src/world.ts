import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { startForge, type Forge, type Repo } from '@org/local-forge';
import type { Script } from './agent-call.ts';
import { BUILT_CLI } from './built-cli.ts';
import { Daemon, type Exit } from './daemon.ts';
import { IssueView, BOT, OPERATOR } from './issue-view.ts';
import { PLANTED_SECRET } from './script.ts';
import { ScriptedAgents } from './scripted-agents.ts';

export type Variables = Record<string, string | undefined>;

export interface WorldOptions {
  /** Defaults to the CLI that this package came with. */
  readonly cli?: string;
  readonly settings?: Variables;
  readonly script?: Script;
  readonly files?: Record<string, string>;
  readonly defaultBranch?: string;
}

const SLUG = 'acme/app';
const PATIENCE_MS = 45_000;

/** A forge with one repository, its clone, scripted agents and the real daemon, all on loopback and in one folder. */
export class World {
  readonly token: string;
  readonly settings: Variables;
  readonly daemons: Daemon[] = [];
  /** How many calls of `settle` have come to their end. */
  settles = 0;
  #closed = false;

  private constructor(
    private readonly options: WorldOptions,
    readonly directory: string,
    readonly forge: Forge,
    readonly agents: ScriptedAgents,
  ) {
    this.token = forge.addUser(BOT);
    mkdirSync(this.path('home'));
    this.settings = {
      PATH: [agents.binDirectory, process.env['PATH']].join(delimiter),
      HOME: this.path('home'),
      ORCHESTRATOR_SKIP_DOTENV: 'on',
      GITHUB_TOKEN: this.token,
      GITHUB_API_URL: forge.apiUrl,
      GITHUB_SERVER_URL: forge.url,
      AGENT_SANDBOX: 'off',
      GITHUB_PACING: 'off',
      GITHUB_SETTLE_SECONDS: '0',
      CI_GRACE_SECONDS: '0',
      PICKUP_BACKLOG_LIMIT: '100',
      DASHBOARD_ADDRESS: 'off',
      PLANTED_SECRET,
      POLL_INTERVAL: '0.1',
      IN_REVIEW_DEBOUNCE_SECONDS: '0',
      ALLOWED_ISSUE_AUTHORS: OPERATOR,
      LOG_DIR: this.path('logs'),
      EVENT_LOG_PATH: this.path('logs/events.jsonl'),
      ...options.settings,
    };
  }

  static async create(options: WorldOptions = {}): Promise<World> {
    const directory = await realpath(await mkdtemp(join(tmpdir(), 'orchestrator-')));
    const agents = new ScriptedAgents(join(directory, 'bin'));
    agents.script = options.script;
    await agents.start();
    const world = new World(options, directory, await startForge({ directory: join(directory, 'forge') }), agents);
    await world.addRepository(SLUG);
    return world;
  }

  get repo(): Repo {
    return this.forge.repository(SLUG);
  }

  get clone(): string {
    return this.cloneOf(SLUG);
  }

  path(relative: string): string {
    return join(this.directory, relative);
  }

  cloneOf(slug: string): string {
    return this.path(slug.replace('/', '-'));
  }

  async addRepository(slug: string): Promise<Repo> {
    const { files = { 'README.md': `# ${slug}\n` }, defaultBranch } = this.options;
    const repo = await this.forge.addRepository(slug, { files, defaultBranch });
    await this.git(this.directory, 'clone', '--quiet', '--template=', repo.gitDirectory, this.cloneOf(slug));
    await this.git(this.cloneOf(slug), 'remote', 'set-url', 'origin', `${this.forge.url}/${slug}.git`);
    return repo;
  }

  /** Files an issue, by default as the operator. */
  file(
    fields: { title?: string; body?: string | null; labels?: string[]; by?: string | null; repo?: Repo } = {},
  ): IssueView {
    const { title = 'Add a work file', body = 'Add one small text file under work/.', labels, by = OPERATOR } = fields;
    const repo = fields.repo ?? this.repo;
    return new IssueView(this, repo, repo.createIssue(by, { title, body, labels }).number);
  }

  /** Starts the CLI in the first repository's clone. */
  start(args: readonly string[] = ['serve'], settings: Variables = {}): Daemon {
    const daemon = new Daemon(this.options.cli ?? BUILT_CLI, args, {
      cwd: this.clone,
      env: { ...this.settings, ...settings },
    });
    this.daemons.push(daemon);
    return daemon;
  }

  /** Runs `serve --once` to its end, starting it again whenever it is killed. Throws unless it exits 0. */
  async settle(settings: Variables = {}): Promise<Exit> {
    const exit = await this.start(['serve', '--once'], settings).exited;
    if (exit.signal === 'SIGKILL' && !this.#closed) return this.settle(settings);
    if (exit.code !== 0) throw new Error(`serve --once exited with ${exit.code ?? exit.signal}:\n${exit.stderr}`);
    if (this.agents.errors.length > 0) throw this.agents.errors[0];
    this.settles++;
    return exit;
  }

  /** Waits for something that a running daemon should bring about. */
  async until(condition: () => unknown, patienceMs = PATIENCE_MS): Promise<void> {
    for (const deadline = Date.now() + patienceMs; !(await condition()); await sleep(20)) {
      if (Date.now() > deadline)
        throw new Error(`Gave up waiting for ${String(condition)}\n${this.daemons.at(-1)?.stderr}`);
    }
  }

  /** The records of a JSONL file in the log folder. */
  events(file = 'events.jsonl'): Record<string, unknown>[] {
    const path = this.path(`logs/${file}`);
    const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n').filter(Boolean) : [];
    return lines.map((line) => JSON.parse(line) as Record<string, unknown>);
  }

  /** Runs git as a person would. */
  async git(directory: string, ...args: string[]): Promise<string> {
    const identity = ['-c', `user.name=${OPERATOR}`, '-c', `user.email=${OPERATOR}@example.com`];
    const env = { PATH: process.env['PATH'], GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
    return (await promisify(execFile)('git', ['-C', directory, ...identity, ...args], { env })).stdout.trimEnd();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all(this.daemons.map((daemon) => daemon.stop('SIGKILL')));
    const leaks = this.#leaks();
    this.agents.close();
    await this.forge.close();
    await rm(this.directory, { recursive: true, force: true, maxRetries: 5 });
    if (leaks.length > 0) throw new Error(`A secret got out: ${leaks.join('\n')}`);
  }

  /** Whatever the daemon has sent to the forge, logged or recorded that holds its token or the planted secret. */
  #leaks(): string[] {
    const logs = existsSync(this.path('logs'))
      ? readdirSync(this.path('logs'), { recursive: true, withFileTypes: true })
      : [];
    const said = [
      ...this.forge.requests.filter(({ login }) => login === BOT).map((request) => JSON.stringify(request)),
      ...this.daemons.map(({ stdout, stderr }) => stdout + stderr),
      ...logs
        .filter((entry) => entry.isFile())
        .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8')),
    ];
    return said.filter((text) => text.includes(this.token) || text.includes(PLANTED_SECRET));
  }
}
