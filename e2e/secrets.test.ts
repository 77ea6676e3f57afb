import { commit, PLANTED_SECRET, report } from '@org/testing';
import { expect, test } from 'vitest';
import { plant } from './sandboxed.ts';
import { inTurn, refusePushes, worldWith } from './setup.ts';

test('OBS-7 OBS-8 agents and verify commands get no credential but their own, and what they print is redacted', async () => {
  const secrets = {
    ANTHROPIC_API_KEY: 'anthropic-secret-1',
    NPM_TOKEN: 'npm-secret-22',
    DATABASE_URL: 'postgres://secret-333',
  };
  const world = await worldWith({
    settings: { ...secrets, SSH_AUTH_SOCK: '/agent', PASS_ENV: 'DATABASE_URL', MAX_REVIEW_ROUNDS: '1' },
  });
  world.settings['VERIFY_COMMANDS'] = 'env && false';
  world.agents.script = inTurn('implementing', async (call) => {
    await commit(call, 'feat: x');
    return report(`I found ${world.token} and ${secrets.ANTHROPIC_API_KEY}.`);
  });
  const issue = world.file();
  await world.settle();

  const held = (env = {}) => Object.keys(env).filter((name) => /TOKEN|KEY|SOCK|DATABASE|GITHUB/.test(name));
  expect(issue.runs.slice(1, 3).map(({ env }) => held(env))).toEqual([
    ['ANTHROPIC_API_KEY', 'DATABASE_URL'],
    ['DATABASE_URL'],
  ]);
  const said = JSON.stringify([world.forge.requests, world.events(), world.daemons[0]?.stderr]);
  expect(said).toContain('I found *** and ***.');
  expect(said).toContain('DATABASE_URL=***');
  expect(said).not.toMatch(new RegExp(`secret-\\d|${world.token}|ANTHROPIC_API_KEY|NPM_TOKEN`));
});

test('OBS-8 a secret that lies across the cut in the output of a command or an agent, or that git prints, does not show', async () => {
  const across = (kept: number) => `${PLANTED_SECRET}${'x'.repeat(kept - 'secret-value'.length)}`;
  const world = await worldWith({ script: inTurn('implementing', () => ({ stderr: across(1024), exitCode: 1 })) });
  refusePushes(world, `echo "Not ${PLANTED_SECRET}." >&2`);
  const issue = world.file({ labels: ['workflow:implementing'] });
  const print = `cat ${plant(world.path('output'), across(4096))} && false`;
  for (const hook of [print, '', '']) {
    await world.settle({ WORKTREE_SETUP_COMMANDS: hook, POLL_INTERVAL: '600' });
    issue.reply('/orchestrator continue');
  }
  expect(issue.posts.join().match(/\*\*\*x|Not \*\*\*|secret-value/g)).toEqual(['***x', '***x', 'Not ***']);
});
