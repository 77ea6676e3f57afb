import { GitError, type Git, type GitResult } from './git.ts';

/** Settings of the clone that could send the token elsewhere. Agents can write them. */
const TRANSPORT_KEYS = String.raw`^(url\..*\.(push)?insteadof|http\..*|core\.(askpass|gitproxy)|remote\..*://.*)$`;
const HARMLESS_KEY = /^http\.(postbuffer|version|lowspeed(limit|time))$/;

/** Git words a status differently for its first request and for the later ones. */
const REJECTED = /Authentication failed|returned error: 401|HTTP 401/;
/** All that git says when its first request is rejected, since it then wants to ask for a login. */
const NO_LOGIN = /could not read Username for (.*): terminal prompts disabled/;
const REDIRECTED = /returned error: 30[1278]/;

/** The remote did not answer, or would not talk to us. The clone itself is fine. */
export class RemoteError extends GitError {}

export type PushResult =
  | { readonly kind: 'pushed' }
  /** The ref is not where the lease said. */
  | { readonly kind: 'moved' }
  | { readonly kind: 'refused'; readonly cause: string };

/** A token that can change while it is in use. */
export interface TokenSource {
  token(): Promise<string>;
  /** Told of a token that the remote rejected. If it is there, the command is tried once more. */
  discard?(token: string): void;
}

/** The address of a repository that can be renamed. */
export interface MovingAddress {
  url(): string;
  /** Finds out where it is now. */
  refresh(): Promise<unknown>;
}

/** A repository over HTTP. The token reaches git through its environment, never a URL or a file. */
export class Remote {
  constructor(
    private readonly git: Git,
    private readonly address: string | MovingAddress,
    private readonly token: string | TokenSource,
  ) {}

  private get url(): string {
    return typeof this.address === 'string' ? this.address : this.address.url();
  }

  /** The tips of those branches that exist. */
  async heads(branches: readonly string[]): Promise<Map<string, string>> {
    const tips = await this.#tips(branches.map(refOf));
    return new Map([...tips].map(([ref, sha]) => [ref.slice(refOf('').length), sha]));
  }

  /** Where a full ref points, if it exists. */
  async refTip(ref: string): Promise<string | undefined> {
    return (await this.#tips([ref])).get(ref);
  }

  async fetch(refspecs: readonly string[]): Promise<void> {
    const flags = ['--quiet', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head'];
    this.#checked(await this.#run((url) => ['fetch', ...flags, url, ...refspecs]));
  }

  push(branch: string, sha: string | undefined, lease: string | undefined): Promise<PushResult> {
    return this.pushRef(refOf(branch), sha, lease);
  }

  /**
   * Moves a full ref from `lease` to exactly `sha`; `undefined` on either side means "no ref".
   * Throws if the remote cannot be asked what happened.
   */
  async pushRef(ref: string, sha: string | undefined, lease: string | undefined): Promise<PushResult> {
    const flags = ['--porcelain', '--no-follow-tags', '--recurse-submodules=no'];
    const leased = `--force-with-lease=${ref}:${lease ?? ''}`;
    const result = await this.#run((url) => ['push', ...flags, leased, url, `${sha ?? ''}:${ref}`]);
    if (result.ok) return { kind: 'pushed' };

    const now = await this.refTip(ref);
    if (now === sha) return { kind: 'pushed' };
    if (now !== lease) return { kind: 'moved' };
    const rejection = /^!\t.*\t(\[remote rejected\].*)$/m.exec(result.stdout.toString())?.[1];
    if (rejection === undefined && !/returned error: 403/.test(result.stderr)) this.#checked(result);
    return { kind: 'refused', cause: [rejection, result.stderr].filter(Boolean).join('\n') };
  }

  /** Throws unless the token may push. A dry run logs in as a push does, and sends nothing. */
  async checkPushAccess(): Promise<void> {
    const flags = ['--dry-run', '--no-follow-tags', '--recurse-submodules=no'];
    this.#checked(await this.#run((url) => ['push', ...flags, url, `:${refOf('push-access-check')}`]));
  }

  /** The keys in the clone's configuration that make it unsafe to send the token. */
  async unsafeSettings(): Promise<string[]> {
    const keys = await this.git.query(['config', '--includes', '--name-only', '--get-regexp', TRANSPORT_KEYS]);
    return keys?.split('\n').filter((key) => !HARMLESS_KEY.test(key)) ?? [];
  }

  async #tips(refs: readonly string[]): Promise<Map<string, string>> {
    // Patterns are matched on our side, so only this flag spares the server from listing every pull request's ref.
    const flags = refs.every((ref) => ref.startsWith(refOf(''))) ? ['--heads'] : [];
    const listing = this.#checked(await this.#run((url) => ['ls-remote', ...flags, url, ...refs]));
    const rows = listing.split('\n').map((line) => line.split('\t'));
    return new Map(rows.flatMap(([sha, ref]) => (sha && ref ? [[ref, sha] as const] : [])));
  }

  async #run(argsFor: (url: string) => readonly string[]): Promise<GitResult> {
    const [unsafe] = await this.unsafeSettings();
    if (unsafe !== undefined) {
      throw new GitError(
        `The clone at ${this.git.directory} sets ${unsafe}, which could send the token elsewhere. ` +
          'Remove it with git config --unset.',
      );
    }
    const result = await this.#authenticated(this.url, argsFor);
    if (result.ok || typeof this.address === 'string' || !REDIRECTED.test(result.stderr)) return result;
    await this.address.refresh();
    return this.#authenticated(this.url, argsFor);
  }

  async #authenticated(url: string, argsFor: (url: string) => readonly string[]): Promise<GitResult> {
    const args = argsFor(url);
    if (typeof this.token === 'string') return this.#runWith(this.token, url, args);
    const token = await this.token.token();
    const result = await this.#runWith(token, url, args);
    if (result.ok || !this.token.discard || !REJECTED.test(result.stderr)) return result;
    this.token.discard(token);
    return this.#runWith(await this.token.token(), url, args);
  }

  async #runWith(token: string, url: string, args: readonly string[]): Promise<GitResult> {
    const login = Buffer.from(`x-access-token:${token}`).toString('base64');
    const env = {
      GIT_CONFIG_COUNT: '2',
      GIT_CONFIG_KEY_0: `http.${url}.extraHeader`,
      GIT_CONFIG_VALUE_0: `Authorization: Basic ${login}`,
      // Git would send the header on to wherever it was redirected.
      GIT_CONFIG_KEY_1: 'http.followRedirects',
      GIT_CONFIG_VALUE_1: 'false',
      GIT_ALLOW_PROTOCOL: 'http:https',
      GIT_HTTP_LOW_SPEED_LIMIT: '1',
      GIT_HTTP_LOW_SPEED_TIME: '120',
    };
    const result = await this.git.attempt(args, { env });
    const stderr = result.stderr.replace(NO_LOGIN, 'Authentication failed for $1');
    return { ...result, stderr: stderr.replaceAll(login, '***').replaceAll(token, '***') };
  }

  #checked(result: GitResult): string {
    if (!result.ok) throw new RemoteError(`git cannot use ${this.url}: ${result.stderr}`);
    return result.stdout.toString();
  }
}

export function refOf(branch: string): string {
  return `refs/heads/${branch}`;
}
