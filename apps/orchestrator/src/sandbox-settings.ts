import { parsedBy, setting, type Setting } from '@org/config';
import { expandPath } from './settings.ts';

function paths(name: string, meaning: string): Setting<string[]> {
  const parse = (text: string): string[] => {
    const entries = text.split(',').flatMap((entry) => entry.trim() || []);
    const relative = entries.find((entry) => !/^(\/|~\/|~$)/.test(entry));
    if (relative) throw new Error(`${relative} is a relative path`);
    return entries.map(expandPath);
  };
  const expects = 'paths that start with / or ~/, separated by commas';
  return { name, meaning, fallback: '', expects, schema: parsedBy(parse) };
}

export const AGENT_SANDBOX = setting.flag(
  'AGENT_SANDBOX',
  'on',
  'Whether agents, hooks, verify commands and git in a worktree run in the [sandbox](sandbox.md).',
);
export const SANDBOX_READ = paths('SANDBOX_READ', 'Further paths that can be read in the sandbox.');
export const SANDBOX_WRITE = paths('SANDBOX_WRITE', 'Further paths that can be written in the sandbox.');

export const sandboxSettings: readonly Setting[] = [AGENT_SANDBOX, SANDBOX_READ, SANDBOX_WRITE];
