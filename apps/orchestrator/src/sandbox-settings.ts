import { setting, type Setting } from '@org/config';
import { paths } from './setting-kinds.ts';

export const AGENT_SANDBOX = setting.flag(
  'AGENT_SANDBOX',
  'on',
  'Whether agents, hooks, verify commands and git in a worktree run in the [sandbox](security.md#the-sandbox).',
);
export const SANDBOX_READ = paths('SANDBOX_READ', 'Further paths that can be read in the sandbox.');
export const SANDBOX_WRITE = paths('SANDBOX_WRITE', 'Further paths that can be written in the sandbox.');

export const sandboxSettings: readonly Setting[] = [AGENT_SANDBOX, SANDBOX_READ, SANDBOX_WRITE];
