import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer, type IncomingHttpHeaders } from 'node:http2';
import type { AddressInfo } from 'node:net';
import type { Fleet } from '@org/testing-fleet';
import { expect, onTestFinished, test } from 'vitest';
import { expectDoneOnce, fleetWith, needsTemporal } from './setup.ts';

needsTemporal();

const API_KEY = 'the-key-to-temporal';

/** Stands before the development server, which has no TLS, and wants a client's certificate and the key. */
async function guard({ world, temporal }: Fleet) {
  const pem = (name: string) => world.path(`${name}.pem`);
  const issue = (name: string, ...args: string[]) => {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', pem(`${name}-key`)];
    execFileSync('openssl', ['req', '-x509', ...key, '-subj', `/CN=${name}`, '-out', pem(name), ...args], {
      stdio: 'pipe',
    });
  };
  issue('authority');
  const signed = ['-CA', pem('authority'), '-CAkey', pem('authority-key'), '-addext', 'basicConstraints=CA:FALSE'];
  for (const name of ['server', 'client']) issue(name, ...signed, '-addext', `subjectAltName=DNS:${name}.test`);

  const [ca, cert, key] = ['authority', 'server', 'server-key'].map((name) => readFileSync(pem(name)));
  const upstream = connect(`http://${temporal.address}`).on('error', () => {});
  const server = createSecureServer({ ca, cert, key, requestCert: true, rejectUnauthorized: true });
  server.on('stream', (stream, headers) => {
    stream.on('error', () => {});
    if (headers.authorization !== `Bearer ${API_KEY}`) {
      const refusal = { 'grpc-status': '16', 'grpc-message': `${headers.authorization} is not known` };
      return stream.respond({ 'content-type': 'application/grpc', ...refusal }, { endStream: true });
    }
    let trailers: IncomingHttpHeaders = {};
    const request = upstream.request({ ...headers, ':scheme': 'http' }).on('error', () => stream.destroy());
    request.on('trailers', (given: IncomingHttpHeaders) => (trailers = given));
    request.on('response', (response) => {
      if (stream.destroyed) return;
      const isAll = 'grpc-status' in response;
      stream.respond(response, { endStream: isAll, waitForTrailers: !isAll });
      if (!isAll) request.pipe(stream.on('wantTrailers', () => stream.sendTrailers(trailers)));
    });
    stream.on('close', () => request.close(8)).pipe(request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void (server.close(), upstream.destroy()));
  return {
    TEMPORAL_ADDRESS: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    TEMPORAL_API_KEY: API_KEY,
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: pem('authority'),
    TEMPORAL_TLS_SERVER_NAME: 'server.test',
    TEMPORAL_TLS_CLIENT_CERT_PATH: pem('client'),
    TEMPORAL_TLS_CLIENT_KEY_PATH: pem('client-key'),
  };
}

test('a host works through mutual TLS with an API key, and says what is wrong when it cannot', async () => {
  const fleet = await fleetWith({}, ['ash']);
  const settings = await guard(fleet);
  const issue = fleet.world.file();
  const serve = (changes = {}) => fleet.hosts[0]!.start(['serve', '--once'], { ...settings, ...changes }).exited;

  for (const [changes, cause] of [
    [{ TEMPORAL_API_KEY: 'another-key-than-that' }, /Bearer \S+ is not known/],
    [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: '' }, /certificate/],
    [{ TEMPORAL_NAMESPACE: 'nowhere' }, /nowhere is not found/],
  ] as const) {
    const { code, stderr } = await serve(changes);
    expect([code, stderr]).toEqual([1, expect.stringContaining('cannot be used')]);
    expect(stderr).toMatch(cause);
    expect(stderr).not.toContain('another-key-than-that');
  }
  expect(issue.posts).toEqual([]);

  expect(await serve()).toMatchObject({ code: 0 });
  await expectDoneOnce(issue);
});
