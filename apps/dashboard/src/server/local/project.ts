import type { Repo } from '@org/local-forge';
import type { Standing } from './answers.ts';

/** The user's own base branch. */
export interface LocalBase {
  readonly standing: Standing;
  /** Brings their commits to the forge. */
  follow(): Promise<void>;
  /** Brings the forge's merges to them, if that is safe. */
  deliver(): Promise<void>;
  /** Merges a pull request whose head is still the one given, and delivers. */
  merge(number: number, expectedHead: string): Promise<void>;
}

/** What the routes act on. */
export interface LocalProject {
  readonly repo: Repo;
  /** The login that the person acts as. */
  readonly you: string;
  readonly clone: string;
  readonly base: LocalBase;
  readonly save: () => void;
}
