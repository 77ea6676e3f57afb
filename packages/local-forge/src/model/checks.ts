import { timestamp, type CheckRun, type CommitStatus } from './records.ts';
import { badField } from './refusal.ts';
import { nextId } from './site.ts';
import type { Store } from './store.ts';

export type NewCheckRun = Pick<CheckRun, 'name' | 'status'> & Partial<Pick<CheckRun, 'conclusion' | 'log'>>;
export type NewStatus = Pick<CommitStatus, 'context' | 'state'> & { readonly description?: string };

export function addCheckRun(store: Store, sha: string, fields: NewCheckRun): CheckRun {
  const { name, status, conclusion = null, log = '' } = fields;
  if ((status === 'completed') !== (conclusion !== null)) throw badField('CheckRun', 'conclusion');
  store.willChange();
  const run = { id: nextId(store.site, 'checkRun'), sha, name, status, conclusion, log, createdAt: timestamp() };
  store.state.checkRuns.push(run);
  return run;
}

export function addStatus(store: Store, sha: string, { context, state, description }: NewStatus): CommitStatus {
  store.willChange();
  const id = nextId(store.site, 'status');
  const status = { id, sha, context, state, description: description ?? null, createdAt: timestamp() };
  store.state.statuses.push(status);
  return status;
}
