import { Readable, pipeline } from 'node:stream';
import { gzipSync } from 'node:zlib';
import * as v from 'valibot';
import { expect, test } from 'vitest';
import { MAX_LIST_PAGES, MAX_REPLY_BYTES } from './limits.ts';
import { clientOf, scenario } from './test/scenario.ts';

const JSON_TYPE = { 'content-type': 'application/json' };
const tooLarge = (limit: string) => ({ failure: 'too_large', message: expect.stringContaining(limit) });

function endlessList(row: string) {
  const body = JSON.stringify([row]);
  let page = 1;
  return clientOf((_, response) => {
    response.writeHead(200, { ...JSON_TYPE, link: `</rows?page=${++page}>; rel="next"` }).end(body);
  });
}

function* spaces() {
  for (const chunk = Buffer.alloc(2 ** 20, ' '); ;) yield chunk;
}

test('a reply without end is refused', async () => {
  const client = await clientOf((_, response) => {
    pipeline(Readable.from(spaces()), response.writeHead(200, JSON_TYPE), () => {});
  });
  await expect(client.get('/rows', v.unknown())).rejects.toMatchObject(tooLarge('64 MiB'));
});

test('a reply is measured after decompression', async () => {
  const body = gzipSync(Buffer.alloc(MAX_REPLY_BYTES + 1, ' '), { level: 1 });
  const client = await clientOf((_, response) => {
    response.writeHead(200, { ...JSON_TYPE, 'content-encoding': 'gzip' }).end(body);
  });
  await expect(client.get('/rows', v.unknown())).rejects.toMatchObject(tooLarge('64 MiB'));
});

test('a compressed reply is read whole, and one that is cut short is no answer', async () => {
  const rows = Array.from({ length: 20_000 }, (_, index) => `Grüße ${index}`);
  const body = gzipSync(JSON.stringify(rows));
  const client = await clientOf(({ url, headers }, response) => {
    const status = headers['if-none-match'] ? 304 : 200;
    response.writeHead(status, { ...JSON_TYPE, 'content-encoding': 'gzip', etag: '"1"' });
    response.end(url === '/cut' ? body.subarray(0, -100) : body);
  });
  for (let read = 0; read < 2; read++) expect(await client.get('/rows', v.unknown())).toEqual(rows);
  await expect(client.get('/cut', v.unknown())).rejects.toMatchObject({ failure: 'unreachable' });
});

test("a gateway's 429 is a rate limit, whatever the type of its body", async () => {
  const client = await clientOf((_, response) => {
    response.writeHead(429, { 'content-type': 'application/problem+json', 'retry-after': '5' }).end('{}');
  });
  await expect(client.get('/rows', v.unknown())).rejects.toMatchObject({ failure: 'rate_limited' });
});

test.each([
  { size: 1, limit: `${MAX_LIST_PAGES} pages` },
  { size: 8_000_000, limit: 'characters' },
])('a list without end is refused at $limit', async ({ size, limit }) => {
  const client = await endlessList('x'.repeat(size));
  await expect(client.list('/rows', v.string())).rejects.toMatchObject(tooLarge(limit));
});

test('a full page of the longest comments is read', async () => {
  const { repo, github } = await scenario();
  for (let count = 0; count < 100; count++) repo.comment('ann', 1, 'x'.repeat(262_144));
  expect(await github.comments(1)).toHaveLength(100);
});

test('a maximum of rows stops at the page that passes it, cached or not', async () => {
  const { repo, github, statuses } = await scenario();
  for (let count = 0; count < 350; count++) repo.comment('ann', 1, 'Hello');
  await expect(github.comments(1, 150)).rejects.toMatchObject(tooLarge('150 rows'));
  await expect(github.comments(1, 150)).rejects.toMatchObject(tooLarge('150 rows'));
  expect(statuses()).toEqual([200, 200, 304, 304]);
  expect(await github.comments(1, 350)).toHaveLength(350);
});
