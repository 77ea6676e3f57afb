import { generateKeyPairSync } from 'node:crypto';
import { nextId, type Site, type Token } from './site.ts';

/** A GitHub App, as its owner sees it. */
export class ForgeApp {
  readonly id: number;
  /** In PKCS #1, as GitHub hands it out. */
  readonly privateKey: string;

  constructor(
    private readonly site: Site,
    slug: string,
  ) {
    const { publicKey, privateKey } = generateKeyPairSync('rsa', {
      modulusLength: 2048,
      publicKeyEncoding: { type: 'spki', format: 'pem' },
      privateKeyEncoding: { type: 'pkcs1', format: 'pem' },
    });
    this.id = nextId(site, 'app');
    this.privateKey = privateKey;
    site.apps.push({ id: this.id, slug, publicKey });
  }

  /** Every token that it has minted, oldest first. */
  get tokens(): string[] {
    return this.#minted().map(({ token }) => token);
  }

  /** Installs it on all the repositories of an owner, and gives the installation's id. */
  install(owner: string): number {
    const id = nextId(this.site, 'installation');
    this.site.installations.push({ id, appId: this.id, owner });
    return id;
  }

  /** Ends its tokens now, earlier than their holders were told. */
  expireTokens(): void {
    for (const token of this.#minted()) token.expiresAt = 0;
  }

  #minted(): Token[] {
    return this.site.tokens.filter(({ installation }) => installation?.appId === this.id);
  }
}
