import { AsyncLocalStorage } from 'node:async_hooks';
import { Script } from 'node:vm';
import { messageOf } from '@org/telemetry';

/** While a plugin computes without awaiting, nothing else runs, so it gets far less time for that. */
const LONGEST_BLOCK_MS = 5000;

const CALL = new Script('call()');
const running = new AsyncLocalStorage<(error: unknown) => void>();

/** Calls a plugin's code, and throws if that blocks. What its timers and loose promises throw later goes to `onStray`. */
export function contain<T>(call: () => T, limitMs: number, onStray: (error: unknown) => void): T {
  if (!process.listeners('uncaughtException').includes(onUncaught)) process.on('uncaughtException', onUncaught);
  const timeout = Math.ceil(Math.min(limitMs, LONGEST_BLOCK_MS));
  return running.run(onStray, () => CALL.runInNewContext({ call }, { timeout }) as T);
}

/** The same for code that may await. A stray failure fails the call, if that is still under way. */
export function containAsync<T>(
  call: () => T | Promise<T>,
  limitMs: number,
  onStray: (error: unknown) => void,
): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  return new Promise<T>((resolve, reject) => {
    timer = setTimeout(() => reject(new Error(`It gave no answer within ${limitMs / 1000} s.`)), limitMs);
    const answer = contain(call, limitMs, (error) => {
      onStray(error);
      reject(new Error(messageOf(error)));
    });
    Promise.resolve(answer).then(resolve, reject);
  }).finally(() => clearTimeout(timer));
}

function onUncaught(error: Error): void {
  const onStray = running.getStore();
  if (onStray) return onStray(error);
  // Ours, so the daemon ends as it would have with no listener.
  process.stderr.write(`${error.stack ?? messageOf(error)}\n`);
  process.exit(1);
}
