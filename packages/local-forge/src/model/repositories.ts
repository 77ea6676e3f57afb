import { resolve } from 'node:path';
import type { Conditions } from '../conditions.ts';
import { BareRepository } from './bare-repository.ts';
import { DEFAULT_LABELS } from './labels.ts';
import { Mergeability } from './mergeability.ts';
import { timestamp, type RepositoryState } from './records.ts';
import { badField, found } from './refusal.ts';
import { Repo } from './repo.ts';
import { nextId, type Site } from './site.ts';
import { Store } from './store.ts';

const SLUG = /^\w[\w-]*\/(?!\.+$)[\w.-]+$/;

export interface RepositoryOptions {
  readonly files?: Readonly<Record<string, string>>;
  readonly defaultBranch?: string;
  readonly private?: boolean;
}

export interface Hosted {
  readonly repo: Repo;
  readonly store: Store;
  readonly mergeability: Mergeability;
}

/** The repositories of a forge, by slug in any case. */
export class Repositories {
  /** A slug is taken, with no value yet, while its repository is being made. */
  readonly #hosted = new Map<string, Hosted | undefined>();

  constructor(
    private readonly directory: string,
    private readonly site: Site,
    private readonly conditions: () => Conditions,
  ) {}

  get(slug: string): Hosted {
    return found(this.#hosted.get(slug.toLowerCase()));
  }

  byId(id: number): Hosted {
    return found(this.all().find((hosted) => hosted.store.state.id === id));
  }

  /** The old name goes on finding it, and stays taken. */
  rename(from: string, to: string): void {
    const hosted = this.get(from);
    const key = this.#freeKey(to);
    hosted.store.willChange();
    hosted.store.state.slug = to;
    this.#hosted.set(key, hosted);
  }

  async add(slug: string, options: RepositoryOptions = {}): Promise<Repo> {
    const { files = { 'README.md': `# ${slug}\n` }, defaultBranch = 'main' } = options;
    const key = this.#freeKey(slug);
    this.#hosted.set(key, undefined);
    try {
      const git = new BareRepository(gitDirectoryOf(this.directory, slug));
      await git.init(defaultBranch);
      const sha = await git.commit(defaultBranch, undefined, { files, message: 'Initial commit' });
      const state = initialState(nextId(this.site, 'repository'), slug, defaultBranch, sha);
      state.settings.private = options.private ?? false;
      return this.host(state).repo;
    } catch (error) {
      this.#hosted.delete(key);
      throw error;
    }
  }

  /** Serves a repository whose git directory exists. */
  host(state: RepositoryState): Hosted {
    const git = new BareRepository(gitDirectoryOf(this.directory, state.slug));
    const store = new Store(state, git, this.site, this.conditions);
    const hosted = { repo: new Repo(store), store, mergeability: new Mergeability(git) };
    this.#hosted.set(state.slug.toLowerCase(), hosted);
    return hosted;
  }

  all(): Hosted[] {
    return [...new Set(this.#hosted.values())].filter((hosted) => hosted !== undefined);
  }

  #freeKey(slug: string): string {
    if (!SLUG.test(slug)) throw badField('Repository', 'name');
    if (this.#hosted.has(slug.toLowerCase())) throw badField('Repository', 'name', 'already_exists');
    return slug.toLowerCase();
  }
}

export function gitDirectoryOf(directory: string, slug: string): string {
  return resolve(directory, `${slug}.git`);
}

export function initialState(id: number, slug: string, defaultBranch: string, sha: string): RepositoryState {
  return {
    id,
    slug,
    defaultBranch,
    createdAt: timestamp(),
    pushedAt: timestamp(),
    settings: { requiredReviews: 0, checksReadable: true, hasSubIssues: true, private: false },
    branches: [{ name: defaultBranch, sha }],
    labels: DEFAULT_LABELS.map((label) => ({ ...label })),
    lastNumber: 0,
    items: [],
    deletedNumbers: [],
    transfers: [],
    comments: [],
    reviews: [],
    events: [],
    relations: [],
    checkRuns: [],
    statuses: [],
  };
}
