import type { ComponentChildren, ComponentType } from 'preact';
import type { Route } from './router.ts';

export interface Page {
  /** Matches the path after `#`. */
  readonly path: RegExp;
  /** `parts` are the pattern's groups. */
  readonly draw: (parts: readonly string[], route: Route) => ComponentChildren;
}

export interface Tab {
  readonly name: string;
  readonly path: string;
}

/** What local mode adds to the dashboard. */
export interface Extension {
  readonly pages?: readonly Page[];
  /** Follow the built-in ones. */
  readonly tabs?: readonly Tab[];
  /** Above every page. */
  readonly Banner?: ComponentType;
  /** Beside the board's heading. */
  readonly BoardActions?: ComponentType;
  /** On an issue's page, below its state and above the agent's output. */
  readonly IssuePanel?: ComponentType<{ repo: string; issue: number }>;
}
