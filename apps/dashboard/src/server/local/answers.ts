// What local mode's routes answer. The pages import these types too.

/** How the user's base branch stands to the forge's. */
export type Standing =
  | { readonly kind: 'in_step' }
  /** `behind` can be mended by a fast-forward. `command` mends both. */
  | { readonly kind: 'behind' | 'diverged'; readonly message: string; readonly command: string }
  | { readonly kind: 'failing'; readonly message: string };

export interface Project {
  readonly repo: string;
  readonly branch: string;
  readonly clone: string;
  readonly standing: Standing;
}

export interface PullSummary {
  readonly number: number;
  readonly state: 'open' | 'merged' | 'closed';
}

export interface IssueSummary {
  readonly number: number;
  readonly title: string;
  readonly open: boolean;
  readonly labels: readonly string[];
  readonly updatedAt: string;
  readonly pull?: PullSummary;
}

export interface Post {
  readonly id: number;
  readonly mine: boolean;
  /** Markdown. */
  readonly body: string;
  readonly at: string;
  /** Set for what was said on a pull request. */
  readonly pull?: number;
  readonly requestsChanges?: boolean;
}

export interface Thread extends IssueSummary {
  /** The issue's own text comes first. */
  readonly posts: readonly Post[];
  readonly knownLabels: readonly string[];
}

export interface PullDetails extends PullSummary {
  readonly title: string;
  readonly issue?: number;
  readonly head: string;
  readonly base: string;
  /** Whether the workflow has finished with it, and waits for a person. */
  readonly ready: boolean;
  /** Checks the head out in the user's clone. */
  readonly checkoutCommand: string;
}

export interface ChangedFile {
  readonly path: string;
  readonly renamedFrom?: string;
  /** Both are absent for a binary file. */
  readonly added?: number;
  readonly removed?: number;
}

export interface Changes {
  /** The commit that the files are compared with. */
  readonly from: string;
  readonly commits: readonly { readonly sha: string; readonly subject: string }[];
  readonly commitCount: number;
  readonly files: readonly ChangedFile[];
  readonly fileCount: number;
  readonly added: number;
  readonly removed: number;
}

export interface Reviewable extends Changes {
  /** Whether some of the diff is shown as `***`. */
  readonly holdsSecret: boolean;
}

export interface Patch {
  readonly lines: readonly string[];
  /** Whether there was more. */
  readonly cut: boolean;
}
