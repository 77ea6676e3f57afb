import { closest, distance } from 'fastest-levenshtein';
import type { Problem } from './settings.ts';

/** Names in a file that are nearly those of settings. Any other unknown name is a variable meant for something else. */
export function misspelt(path: string, names: readonly string[], known: readonly string[]): Problem[] {
  return names.flatMap((name) => {
    const meant = closest(name.toUpperCase(), known);
    const slips = Math.min(2, Math.floor(meant.length / 8));
    if (name === meant || distance(name.toUpperCase(), meant) > slips) return [];
    const fix = `Correct it to ${meant}, or export it in the environment if it is meant for something else.`;
    return { what: `${path}: ${name} is not a setting.`, fix };
  });
}
