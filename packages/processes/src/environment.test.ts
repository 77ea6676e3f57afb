import { expect, test } from 'vitest';
import { childEnvironment, secretsIn } from './environment.ts';

test('a child gets the basics and what is asked for, and nothing else', () => {
  const kept = { PATH: '/bin', HOME: '/home/a', LC_ALL: 'C', https_proxy: 'http://127.0.0.1:1', ASKED_FOR: '1' };
  const dropped = { SSH_AUTH_SOCK: '/s', GIT_ASKPASS: '/a', NODE_OPTIONS: '-r x', PATH_TOKEN: 't', DATABASE_URL: 'u' };
  expect(childEnvironment({ ...kept, ...dropped }, (name) => name === 'ASKED_FOR')).toEqual(kept);
});

test('secrets are told by their names, unless they are too short to redact safely', () => {
  const environment = {
    GH_TOKEN: 'token-value',
    api_key: 'key-value',
    MONKEY: 'not-secret',
    A_KEY: 'on',
    DSN: 'dsn-value',
  };
  expect(secretsIn(environment, (name) => name === 'DSN')).toEqual(['token-value', 'key-value', 'dsn-value']);
});
