import type { Change, Plan, Resumption, Wait, WorkflowEvent } from '@org/registry';
import type { Launch } from './jobs/runner.ts';

/** What to do next, with the changes that were assumed in deciding it. They are saved with it; a wait forgets them. */
export interface Step {
  readonly action: Wait | Plan | Launch;
  readonly changes: readonly Change[];
  readonly events: readonly WorkflowEvent[];
  readonly resumed?: Resumption;
}
