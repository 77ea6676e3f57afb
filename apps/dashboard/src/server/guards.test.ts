import { expect, test } from 'vitest';
import { obstacleToServing, parseAddress } from './address.ts';
import { isOwnName } from './guards.ts';

test('an address is a port, or a host and a port', () => {
  expect(['80', 'LocalHost:0', '[::1]:4747'].map(parseAddress)).toEqual([
    { hostname: '127.0.0.1', port: 80 },
    { hostname: 'localhost', port: 0 },
    { hostname: '[::1]', port: 4747 },
  ]);
  for (const text of ['', 'localhost', '65536', 'http://localhost:80', '::1:80', '-1'])
    expect(() => parseAddress(text)).toThrow(/port/);
});

test('DASH-1 only loopback is served without a token, and a token must be hard to guess', () => {
  const obstacle = (address: string, token?: string) => obstacleToServing(parseAddress(address), token)?.what;
  for (const address of ['1', '127.0.0.2:1', '[::1]:1', 'localhost:1']) expect(obstacle(address)).toBeUndefined();
  for (const address of ['0.0.0.0:1', '0:1', '[::]:1', '192.0.2.1:1', '127.0.0.1.example:1']) {
    expect(obstacle(address)).toMatch(/needs a token/);
    expect(obstacle(address, 'x'.repeat(16))).toBeUndefined();
  }
  expect(obstacle('1', 'short')).toMatch(/under 16/);
  expect(obstacle('1', 'sixteen and a few more')).toMatch(/spaces/);
});

test('DASH-1 beyond loopback it also goes by its addresses, and never by a name that it was not given', () => {
  const names = ['localhost', 'proxy.example', '192.0.2.1', '[2001:db8::1]', 'other.example', 'localhost.example'];
  const own = (address: string) =>
    names.filter((name) => isOwnName({ address: parseAddress(address), hostnames: ['proxy.example'] }, name));
  expect([own('1'), own('0.0.0.0:1')]).toEqual([names.slice(0, 2), names.slice(0, 4)]);
});
