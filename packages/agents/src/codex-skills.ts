import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Environment } from '@org/processes';
import type { OfferedSkill } from './steps.ts';

/** The CLI does not say what it has loaded, so this looks where it does. Of two with one name, the nearer counts. */
export function codexSkills(env: Environment, directory: string): OfferedSkill[] {
  const home = env['HOME'] ?? homedir();
  const own = resolve(home, env['CODEX_HOME'] ?? '.codex', 'skills');
  const roots = [
    ['harness', join(own, '.system')],
    ['user', own],
    ['user', join(home, '.agents/skills')],
    ['project', join(directory, '.codex/skills')],
    ['project', join(directory, '.agents/skills')],
  ] as const;
  const levels = new Map(roots.flatMap(([level, root]) => skillsIn(root).map((name) => [name, level] as const)));
  return [...levels].map(([name, level]) => ({ name, level }));
}

function skillsIn(root: string): string[] {
  try {
    return readdirSync(root).filter((name) => existsSync(join(root, name, 'SKILL.md')));
  } catch {
    return [];
  }
}
