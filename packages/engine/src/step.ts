import type { Change, Plan, Wait, WorkflowEvent } from '@org/registry';
import type { Launch } from './jobs/runner.ts';

/** What was assumed in deciding a step. It is saved together with the step, and a wait forgets it. */
export interface Carried {
  readonly changes: readonly Change[];
  readonly events: readonly WorkflowEvent[];
}

export interface Step extends Carried {
  readonly action: Wait | Plan | Launch;
}

export const NOTHING: Carried = { changes: [], events: [] };

export function only(action: Step['action'], ...changes: Change[]): Step {
  return { action, changes, events: [] };
}
