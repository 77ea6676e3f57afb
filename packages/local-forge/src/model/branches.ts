import type { NewCommit } from './bare-repository.ts';
import { moveHead, recordEvent, setState } from './items.ts';
import { pullsOf, tipOf } from './lookup.ts';
import { timestamp, type Actor } from './records.ts';
import type { Store } from './store.ts';

/** Brings the model up to date with git, then runs `work` before any other such update. */
export function withFreshBranches<T>(store: Store, by: Actor, work: () => Promise<T> | T): Promise<T> {
  return store.exclusively(async () => {
    const branches = await store.git.branches();
    const moved = branches.some(({ name, sha }) => tipOf(store.state, name) !== sha);
    if (moved || branches.length !== store.state.branches.length) setBranches(store, by, branches);
    return work();
  });
}

export function commit(store: Store, branch: string, change: NewCommit): Promise<string> {
  return withFreshBranches(store, null, async () => {
    const parent = tipOf(store.state, branch) ?? tipOf(store.state, store.state.defaultBranch);
    const sha = await store.git.commit(branch, parent, change);
    recordTip(store, null, branch, sha);
    return sha;
  });
}

/** Moves or makes a branch, with a commit that git already has. Resolves false if it is no longer at `from`. */
export function moveBranch(
  store: Store,
  by: Actor,
  name: string,
  from: string | undefined,
  to: string,
): Promise<boolean> {
  return withFreshBranches(store, by, async () => {
    const moved = await store.git.moveBranch(name, from ?? '', to);
    if (moved) recordTip(store, by, name, to);
    return moved;
  });
}

export async function setDefaultBranch(store: Store, name: string): Promise<void> {
  await store.git.setDefaultBranch(name);
  store.willChange();
  store.state.defaultBranch = name;
}

export function recordTip(store: Store, by: Actor, name: string, sha: string): void {
  setBranches(store, by, [...store.state.branches.filter((branch) => branch.name !== name), { name, sha }]);
}

function setBranches(store: Store, by: Actor, branches: { name: string; sha: string }[]): void {
  const { state } = store;
  store.willChange();
  state.branches = branches;
  state.pushedAt = timestamp();
  for (const pull of pullsOf(state).filter((candidate) => candidate.state === 'open')) {
    const tip = tipOf(state, pull.head);
    if (!tip || !tipOf(state, pull.base)) setState(store, by, pull, 'closed');
    else if (tip !== pull.headSha) moveHead(store, pull, tip);
    if (!tip) recordEvent(store, by, pull, { event: 'head_ref_deleted' });
  }
}
