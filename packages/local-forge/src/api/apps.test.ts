import { expect, test } from 'vitest';
import { pass, scenario, signedBy } from '../test/scenario.ts';

test("a JWT must be the App's own, current and short, and opens only the App's routes", async () => {
  const { forge, call, token } = await scenario();
  const [app, other] = [forge.addApp('robot'), forge.addApp('other')];
  const status = async (line: string, jwt: string) => (await call(line, undefined, { token: jwt })).status;
  const forged = signedBy({ id: app.id, privateKey: other.privateKey });
  for (const bad of [forged, signedBy(app, -1), signedBy(app, 601), token]) {
    expect(await status('GET /app', bad)).toBe(401);
  }
  expect([await status('GET /app', signedBy(app)), await status('GET issues', signedBy(app))]).toEqual([200, 401]);
});

test("an installation's token opens its owner's repositories for an hour", async () => {
  const { forge, call, clone } = await scenario();
  await forge.addRepository('other/secret', { private: true });
  const app = forge.addApp('robot');
  const mint = `POST /app/installations/${app.install('acme')}/access_tokens`;
  const { token } = (await call(mint, undefined, { token: signedBy(app) })).body;
  const status = async (line: string) => (await call(line, undefined, { token })).status;
  expect([await status('GET issues'), await status('GET /repos/other/secret')]).toEqual([200, 404]);
  await clone(token);

  pass(3_600_000);
  expect(await status('GET issues')).toBe(401);
  await expect(clone(token)).rejects.toThrow('Authentication failed');
});
