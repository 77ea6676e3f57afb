import { fs, vol } from 'memfs';
import { builtInPlugins } from '@org/cli';
import { Settings } from '@org/config';
import { serve, type RepositorySetup } from '@org/engine';
import { fixedToken, GitHubClient, GitHubRepository } from '@org/github';
import { Registry } from '@org/registry';
import { LocalScheduler } from '@org/scheduler';
import type { Log } from '@org/telemetry';
import { BASE, MAINTAINER, MAX_ADDED_LINES, SLUG, URL_OF_FORGE } from './names.ts';
import type { World } from './world.ts';

const RESTART_MS = 2000;

export const registry = new Registry(builtInPlugins);

/** The real engine, scheduler, GitHub client and plugins, under a supervisor that starts them again. */
export class Daemon {
  readonly variables: Record<string, string>;
  #shutdown?: AbortController;

  constructor(private readonly world: World) {
    this.variables = {
      PATH: '/bin',
      ALLOWED_ISSUE_AUTHORS: MAINTAINER,
      MAX_ADDED_LINES: String(MAX_ADDED_LINES),
      POLL_INTERVAL: '30',
      WORKFLOW_TRANSITION_GUARD: 'enforce',
      ...Object.fromEntries(world.scenario.settings.map((line) => line.split('='))),
    };
    this.wipeFiles();
  }

  wipeFiles(): void {
    vol.reset();
    fs.mkdirSync('/bin');
    for (const name of ['claude', 'codex']) fs.writeFileSync(`/bin/${name}`, '', { mode: 0o755 });
  }

  get isPaced(): boolean {
    return this.variables['GITHUB_PACING'] !== 'off';
  }

  start(): void {
    const shutdown = (this.#shutdown = new AbortController());
    const slots = Number(this.variables['MAX_PARALLEL_ISSUES_PER_REPO'] ?? 1);
    serve({
      repositories: [this.#setup()],
      scheduler: (pass) => new LocalScheduler(pass, { global: slots, perRepository: () => slots }),
      inFleet: false,
      once: false,
      signal: shutdown.signal,
    }).then(
      () => (shutdown.signal.aborted ? this.kill() : this.world.fail('bug', 'The daemon gave up.')),
      (error: Error) => this.world.fail('bug', `The daemon threw ${error.stack}`),
    );
  }

  stop(): void {
    this.#shutdown?.abort();
  }

  /** Gives `false` if it is down already. */
  kill(restartMs = RESTART_MS): boolean {
    if (!this.#shutdown) return false;
    this.#shutdown = undefined;
    this.world.note('the daemon is down');
    this.world.clock.kill();
    this.world.clock.after(restartMs, () => this.start());
    return true;
  }

  #setup(): RepositorySetup {
    const paced = this.isPaced;
    const credential = fixedToken('token');
    const client = new GitHubClient({ apiUrl: `${URL_OF_FORGE}/api/v3`, credential, paced, onPause() {} });
    return {
      slug: SLUG,
      baseBranch: BASE,
      webUrl: `${URL_OF_FORGE}/${SLUG}`,
      github: new GitHubRepository(client, SLUG),
      clone: this.world.clone as never,
      worktreesDirectory: '/worktrees',
      registry,
      settings: new Settings(this.variables),
      log: this.#logAbout(''),
      redact: (text) => text,
      observer: { show() {}, drop() {}, polled() {}, watch: () => ({ event() {}, end: () => ({}) }) },
      paced,
      host: 'host',
    };
  }

  #logAbout(subject: string): Log {
    const at = (level: string) => (text: string) => this.world.emit('log', { level, subject, text });
    const log: Log = {
      debug: at('debug'),
      info: at('info'),
      warn: at('warn'),
      error: at('error'),
      channel: () => log,
      about: (other) => this.#logAbout(other.slice(SLUG.length)),
    };
    return log;
  }
}
