import { createAppAuth } from '@octokit/auth-app';
import * as v from 'valibot';
import { GitHubClient } from './client.ts';
import type { Credential } from './credential.ts';
import { failedWith, GitHubError, unlessGone } from './errors.ts';
import { time, type Account } from './models.ts';
import type { TransportOptions } from './transport.ts';

/** Tokens are renewed this long before they end, so that none ends between the requests of one push. */
const MARGIN_MS = 5 * 60_000;

export interface AppOptions extends Omit<TransportOptions, 'credential'> {
  /** The App's id or its client id. */
  readonly appId: string;
  readonly privateKey: string;
  /** Hears of each token before it is first used. */
  readonly onToken: (token: string) => void;
}

interface Minted {
  readonly token: string;
  /** By the server's clock. */
  readonly expiresAt: number;
}

const accessToken = v.pipe(
  v.object({ token: v.pipe(v.string(), v.nonEmpty()), expires_at: time }),
  v.transform((row): Minted => ({ token: row.token, expiresAt: row.expires_at })),
);

const installed = v.object({ id: v.number(), permissions: v.optional(v.record(v.string(), v.string()), {}) });

/** A GitHub App, which signs its own requests with its key, and mints tokens for its installations. */
export class GitHubApp {
  readonly #client: GitHubClient;

  constructor(private readonly options: AppOptions) {
    const ifRejected =
      `GitHub rejected the key of the App ${options.appId} (401). ` +
      'Check that GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY_FILE belong to the same App on this server.';
    const credential = { ...this.#renewing(() => this.#sign()), ifRejected };
    // Unpaced, since a token creates no content, and the request that waits for it holds up all the others.
    this.#client = new GitHubClient({ ...options, paced: false, credential });
  }

  /** The installation with this id, or else the one that has these repositories, which share an owner. */
  installation(slugs: readonly string[], id?: number): Credential {
    return {
      ...this.#renewing(async () => this.#mint(id ?? (await this.#find(slugs)))),
      account: () => this.#account(),
      permissions: async (slug) => (await this.#client.get(`/repos/${slug}/installation`, installed)).permissions,
      ifRejected: `GitHub rejected a new token of the App ${this.options.appId} (401). Check its installation.`,
    };
  }

  async #account(): Promise<Account> {
    const { slug } = await this.#client.get('/app', v.object({ slug: v.string() }));
    return { login: `${slug}[bot]`, bot: true };
  }

  /** Signs by the server's clock, so that the second try succeeds on a host whose own is wrong. */
  async #sign(): Promise<Minted> {
    const { appId, privateKey } = this.options;
    const timeDifference = Math.round((this.#client.serverNow() - Date.now()) / 1000);
    const { token, expiresAt } = await createAppAuth({ appId, privateKey, timeDifference })({ type: 'app' });
    return { token, expiresAt: Date.parse(expiresAt) };
  }

  /** Looked up for each token, since installing the App again changes the id. */
  async #find(slugs: readonly string[]): Promise<number> {
    for (const slug of slugs) {
      const found = await unlessGone(this.#client.get(`/repos/${slug}/installation`, installed));
      if (found) return found.id;
    }
    const message = `The App ${this.options.appId} is not installed on ${slugs.join(' or ')}. Install it there.`;
    throw new GitHubError('unauthorized', message);
  }

  async #mint(id: number): Promise<Minted> {
    try {
      return await this.#client.write({ method: 'POST', url: `/app/installations/${id}/access_tokens` }, accessToken);
    } catch (error) {
      // Left as it is, this would pass for the answer to whichever request wanted the token.
      if (!failedWith(error, 'gone', 'refused')) throw error;
      const fix = 'Check that the installation is not suspended, and GITHUB_APP_INSTALLATION_ID if it is set.';
      throw new GitHubError('unauthorized', `The App gets no token. ${error.message}. ${fix}`);
    }
  }

  /** Keeps a token while it is good. Callers that need a new one at the same time share it. */
  #renewing(mint: () => Promise<Minted>): Pick<Credential, 'token' | 'discard'> {
    let current: Minted | undefined;
    let pending: Promise<string> | undefined;
    const renew = async (): Promise<string> => {
      current = await mint();
      this.options.onToken(current.token);
      return current.token;
    };
    return {
      token: () => {
        if (current && current.expiresAt - this.#client.serverNow() > MARGIN_MS) return Promise.resolve(current.token);
        return (pending ??= renew().finally(() => (pending = undefined)));
      },
      discard(token) {
        if (current?.token === token) current = undefined;
      },
    };
  }
}
