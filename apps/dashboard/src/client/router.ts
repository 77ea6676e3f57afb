import { useEffect, useState } from 'preact/hooks';

/** The part of the address after `#`, which never reaches a server or its logs. */
export interface Route {
  readonly path: string;
  readonly query: URLSearchParams;
}

export type Query = Readonly<Record<string, string | number | undefined>>;

export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value = '']) => (value === '' ? [] : [[name, String(value)]]));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export function href(path: string, query?: Query): string {
  return `#${withQuery(path, query)}`;
}

export function issuePath(repo: string, issue: number): string {
  return `/issues/${repo}/${issue}`;
}

export function navigate(path: string, query?: Query): void {
  location.hash = href(path, query);
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    follow();
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  const [, path, query] = /^#(\/[^?]*)\??(.*)$/.exec(hash) ?? [];
  return { path: path ?? '/', query: new URLSearchParams(query) };
}
