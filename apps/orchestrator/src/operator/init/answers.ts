import { Settings } from '@org/config';
import { AGENT_SPECS } from '@org/engine';
import type { Registry } from '@org/registry';
import { UsageError } from '../../refusals.ts';
import { GITHUB_SERVER_URL } from '../../settings.ts';
import type { Flags } from './flags.ts';
import { faultIn } from './questions.ts';

const FLAG_OF: Readonly<Record<string, Exclude<keyof Flags, 'token-stdin'>>> = {
  ALLOWED_ISSUE_AUTHORS: 'authors',
  HITL_HANDLE: 'ping',
  BASE_SYNC: 'base-sync',
  DECOMPOSE_AGENT: 'developer',
  DEV_AGENT: 'developer',
  REVIEW_AGENT: 'reviewer',
  WORKTREE_SETUP_COMMANDS: 'setup',
  VERIFY_COMMANDS: 'verify',
};

/** The settings that the flags give for the repository. Throws with every flag that is wrong. */
export function answersIn(flags: Flags, registry: Registry): Record<string, string> {
  const given = Object.entries({ ...FLAG_OF, [GITHUB_SERVER_URL.name]: 'server' as const }).flatMap(([name, flag]) => {
    const value = flags[flag]?.trim();
    return value === undefined ? [] : [{ name, flag, value }];
  });
  const faults = new Map(given.map(({ name, flag, value }) => [flag, faultOf(registry, name, value)]));
  const lines = [...faults].flatMap(([flag, fault]) => (fault ? `--${flag}: ${fault}` : []));
  if (lines.length > 0) throw new UsageError(lines.join('\n'));
  return Object.fromEntries(given.filter(({ name }) => name in FLAG_OF).map(({ name, value }) => [name, value]));
}

function faultOf({ settings, backends }: Registry, name: string, value: string): string | undefined {
  const spec = Object.values(AGENT_SPECS).find((one) => one.name === name);
  const backend = spec && new Settings({ [name]: value }).ifValid(spec)?.backend;
  if (backend && !backends.has(backend)) return `Use one of ${[...backends.keys()].join(', ')}, not "${backend}".`;
  const setting = settings.get(name);
  return setting && faultIn(setting, value);
}
