import { expect, test } from 'vitest';
import { needsSandbox } from '../sandboxed.ts';
import { obstacleFor, runIsolated, SCENARIO_TIMEOUT_MS } from './isolation.ts';

needsSandbox(obstacleFor('root'));

test(
  'doctor tells from the real CLIs, in the sandbox, whether they are logged in',
  async () => {
    const scenario = new URL('doctor-scenario.ts', import.meta.url);
    const { without, withLogins } = await runIsolated<Record<string, string>>(scenario, {}, 'root');
    expect(without).toMatch(
      /warn +opencode finds no login[^]*fail +claude finds no login[^]*fail +codex finds no login/,
    );
    expect(withLogins).toMatch(
      /gemini \d.* starts in the sandbox[^]*claude says that it is logged in[^]*codex says that/,
    );
    expect(withLogins).toContain('0 failures');
  },
  SCENARIO_TIMEOUT_MS,
);
