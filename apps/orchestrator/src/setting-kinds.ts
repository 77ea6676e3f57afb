// The kinds of setting that name files and addresses.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { parsedBy, setting, type Setting } from '@org/config';
import { isLoopback } from '@org/dashboard';

export function expandPath(text: string): string {
  return resolve(text.replace(/^~(?=\/|$)/, homedir()));
}

/** One that may be unset. `parse` throws with what is wrong. */
export function optional<T>(
  name: string,
  shownDefault: string,
  meaning: string,
  expects: string,
  parse: (text: string) => T,
): Setting<T | undefined> {
  return setting.optional({ name, meaning, expects, fallback: '', schema: parsedBy(parse) }, shownDefault);
}

export function path(name: string, shownDefault: string, meaning: string): Setting<string | undefined> {
  return optional(name, shownDefault, meaning, 'a path', expandPath);
}

/** `false` switches the file off. */
export function sinkPath(
  name: string,
  fallback: string,
  shownDefault: string,
  meaning: string,
): Setting<string | boolean> {
  const parse = (text: string): string | boolean =>
    text === 'on' || (!/^(|off|disabled|none)$/i.test(text) && expandPath(text));
  const expects = 'a path, or off';
  return { name, meaning, fallback, shownDefault, expects, keepsBlank: true, schema: parsedBy(parse) };
}

export function url(name: string, shownDefault: string, meaning: string): Setting<string | undefined> {
  const parse = (text: string): string => {
    const parsed = URL.canParse(text) ? new URL(text) : undefined;
    if (!parsed || !/^https?:$/.test(parsed.protocol)) throw new Error('that is not a web address');
    if (parsed.protocol === 'http:' && !isLoopback(parsed.hostname))
      throw new Error('the token would travel unencrypted');
    if (parsed.username || parsed.password || parsed.search || parsed.hash)
      throw new Error('it has a login, a query or a fragment');
    return parsed.href.replace(/\/+$/, '');
  };
  const expects = 'an https:// address, or an http:// one on loopback';
  return optional(name, shownDefault, meaning, expects, parse);
}

export function paths(name: string, meaning: string): Setting<string[]> {
  const parse = (text: string): string[] => {
    const entries = text.split(',').flatMap((entry) => entry.trim() || []);
    const relative = entries.find((entry) => !/^(\/|~\/|~$)/.test(entry));
    if (relative) throw new Error(`${relative} is a relative path`);
    return entries.map(expandPath);
  };
  const expects = 'paths that start with / or ~/, separated by commas';
  return { name, meaning, fallback: '', expects, schema: parsedBy(parse) };
}

/** Gives the path. */
export function pemFile(
  name: string,
  shownDefault: string,
  meaning: string,
  needs?: string,
): Setting<string | undefined> {
  const parse = (text: string): string => {
    if (!readFileSync(expandPath(text), 'utf8').includes('-----BEGIN '))
      throw new Error('that file holds no PEM block');
    return expandPath(text);
  };
  return { ...optional(name, shownDefault, meaning, 'the path of a PEM file', parse), needs };
}
