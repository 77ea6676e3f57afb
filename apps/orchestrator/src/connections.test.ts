import { Settings } from '@org/config';
import { expect, test } from 'vitest';
import { addresses } from './connections.ts';

const of = (server?: string, api?: string) =>
  addresses(new Settings({ GITHUB_SERVER_URL: server, GITHUB_API_URL: api }));

test.each([
  ['https://github.com', 'https://api.github.com'],
  ['https://acme.ghe.com', 'https://api.acme.ghe.com'],
  ['https://git.acme.example', 'https://git.acme.example/api/v3'],
  ['https://git.acme.example:8443', 'https://git.acme.example:8443/api/v3'],
  ['https://api.acme.example', 'https://api.acme.example/api/v3'],
  ['https://acme.example/github', 'https://acme.example/github/api/v3'],
  ['https://github.com.acme.example', 'https://github.com.acme.example/api/v3'],
])('%s and %s imply each other, with or without a final slash', (serverUrl, apiUrl) => {
  for (const found of [of(serverUrl), of(`${serverUrl}/`), of(undefined, apiUrl), of('', `${apiUrl}/`)]) {
    expect(found).toEqual({ serverUrl, apiUrl });
  }
});

test('github.com is used only when neither is set, and two that are set are taken as they are', () => {
  expect(of()).toEqual({ serverUrl: 'https://github.com', apiUrl: 'https://api.github.com' });
  const [serverUrl, apiUrl] = ['https://git.acme.example', 'https://cache.acme.example'];
  expect([of(serverUrl, apiUrl), of(undefined, apiUrl).serverUrl]).toEqual([{ serverUrl, apiUrl }, apiUrl]);
});
