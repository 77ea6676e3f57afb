import { useEffect, useState } from 'preact/hooks';

const KEY = 'orchestrator.key';

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 if no answer came. */
    readonly status: number,
  ) {
    super(message);
  }
}

export function keepKey(key: string): void {
  // A header cannot hold every character, and fetch would report that as a server that is down.
  localStorage.setItem(KEY, /^[!-~]+$/.test(key) ? key : 'unusable');
}

export function hasKey(): boolean {
  return localStorage.getItem(KEY) !== null;
}

/** Asks for `/api<path>`, or with a body posts JSON there. Throws an `ApiError` in the server's own words. */
export async function api<T>(path: string, body?: unknown): Promise<T> {
  const response = await fetch(`api${path}`, {
    headers: { Authorization: `Bearer ${localStorage.getItem(KEY)}`, 'Content-Type': 'application/json' },
    ...(body !== undefined && { method: 'POST', body: JSON.stringify(body) }),
  }).catch(() => {
    throw new ApiError('The server does not answer. Is orchestrator still running?', 0);
  });
  if (response.ok) return (await response.json()) as T;
  const { error } = (await response.json().catch(() => ({}))) as { error?: string };
  throw new ApiError(error ?? `The server answered ${response.status}.`, response.status);
}

/** Does some work now and then again after each pause, for as long as the page is in view. The result stops it. */
export function repeat(work: () => Promise<void>, everyMs: number | undefined): () => void {
  let stopped = false;
  const turn = async (): Promise<void> => {
    if (stopped) return;
    await work();
    if (everyMs !== undefined) setTimeout(whenSeen, everyMs);
  };
  const whenSeen = (): void => {
    if (document.hidden) document.addEventListener('visibilitychange', whenSeen, { once: true });
    else void turn();
  };
  void turn();
  return () => void (stopped = true);
}

export interface Loaded<T> {
  /** The last good answer, which stays while a newer one is loading or has failed. */
  readonly data?: T;
  readonly error?: ApiError;
  /** Whether `data` still answers an earlier path. */
  readonly stale: boolean;
  readonly reload: () => void;
}

export function useApi<T>(path: string, everyMs?: number): Loaded<T> {
  const [last, setLast] = useState<{ path?: string; data?: T; error?: ApiError }>({});
  const [reloads, setReloads] = useState(0);
  useEffect(() => {
    let wanted = true;
    const stop = repeat(async () => {
      const answer = await api<T>(path).then(
        (data) => ({ data }),
        (error: ApiError) => ({ error }),
      );
      if (wanted) setLast((before) => ({ path, data: before.path === path ? before.data : undefined, ...answer }));
    }, everyMs);
    return () => {
      wanted = false;
      stop();
    };
  }, [path, everyMs, reloads]);
  return { data: last.data, error: last.error, stale: last.path !== path, reload: () => setReloads((n) => n + 1) };
}
