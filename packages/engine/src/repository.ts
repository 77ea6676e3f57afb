import type { Settings } from '@org/config';
import type { Clone } from '@org/git-worktrees';
import { sameName, type Account, type GitHubRepository } from '@org/github';
import type { Registry, Sibling } from '@org/registry';
import type { Log, Redact } from '@org/telemetry';
import type { HostLedger } from './jobs/host-ledger.ts';
import type { Observer } from './operator/observer.ts';
import { ALLOWED_ISSUE_AUTHORS } from './settings.ts';
import type { RemoteBranches } from './snapshot/remote-branches.ts';

/** What the engine is given for one repository. */
export interface RepositorySetup {
  readonly slug: string;
  readonly baseBranch: string;
  /** The repository's page. */
  readonly webUrl: string;
  readonly github: GitHubRepository;
  readonly clone: Clone;
  readonly worktreesDirectory: string;
  readonly registry: Registry;
  readonly settings: Settings;
  readonly log: Log;
  readonly redact: Redact;
  readonly observer: Observer;
  /** Whether requests are spaced out to stay inside GitHub's secondary limits. */
  readonly paced: boolean;
  /** The name of this machine, as jobs and candidates give it. */
  readonly host: string;
}

/** A repository that has answered. */
export interface Repository extends RepositorySetup {
  /** The account that we act as. */
  readonly self: Account;
  /** Where this host keeps claims, spooled runs and the memory of its own writes. */
  readonly hostDirectory: string;
  readonly ledger: HostLedger;
  /** The labels of stages that were served here once, and are not loaded now. */
  readonly formerLabels: readonly string[];
  readonly branches: RemoteBranches;
  /** Events that sinks have not finished with. */
  readonly deliveries: Set<Promise<void>>;
  readonly siblings: () => readonly Sibling[];
  /** Asks GitHub, since a repository can be made public or private at any time. */
  readonly siblingsHaveChanged: () => Promise<boolean>;
}

/** Whether an account may start work. */
export function isAllowed({ settings }: RepositorySetup, { login }: Account): boolean {
  return settings.get(ALLOWED_ISSUE_AUTHORS).some((allowed) => sameName(allowed, login));
}

/** Whether an account's comments are read. A bot's never are, since bots echo what others say. */
export function isTrusted(repo: RepositorySetup, account: Account): boolean {
  return !account.bot && isAllowed(repo, account);
}

export function isSelf({ self }: Repository, { login }: Account): boolean {
  return sameName(self.login, login);
}
