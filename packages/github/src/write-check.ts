import { AsyncLocalStorage } from 'node:async_hooks';

export type WriteCheck = () => Promise<void>;

const current = new AsyncLocalStorage<WriteCheck | undefined>();

/** Has each write within `run` pass `check` after its wait in the queue. One that does not is never sent. */
export function checkingWrites<T>(check: WriteCheck, run: () => Promise<T>): Promise<T> {
  return current.run(check, run);
}

export function writeCheck(): WriteCheck | undefined {
  return current.getStore();
}

/** For what all callers share, such as a new token. It leaves async hooks off in a process that checks nothing. */
export function unchecked<T>(run: () => Promise<T>): Promise<T> {
  return writeCheck() ? current.run(undefined, run) : run();
}
