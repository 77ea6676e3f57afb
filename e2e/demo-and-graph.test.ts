import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BUILT_CLI, Daemon } from '@org/testing';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';

let home: string;
beforeEach(() => void (home = mkdtempSync(join(tmpdir(), 'bare-'))));
afterEach(() => rmSync(home, { recursive: true }));

/** With no token, clone or allowlist. */
function start(command: string, settings = {}) {
  const env = { PATH: process.env['PATH'], HOME: home, TMPDIR: home, ORCHESTRATOR_SKIP_DOTENV: 'on', ...settings };
  return new Daemon(BUILT_CLI, [command], { cwd: home, env });
}

function graphWith(...stages: object[]) {
  const path = join(home, 'plugin.mjs');
  const source = `${JSON.stringify(stages)}.map((stage) => ({ ...stage, decide: () => wait('people') }))`;
  writeFileSync(path, `export default ({ wait }) => ({ name: 'own', stages: ${source} });`);
  return start('graph', { ORCHESTRATOR_PLUGINS: path }).exited;
}

test('the demo takes an issue to done, and leaves nothing behind', async () => {
  const { code, stdout } = await start('demo').exited;
  expect(stdout).toMatch(/\[workflow:implementing][^]*\[workflow:fixing][^]*\[in_review][^]*#1 is done/);
  expect(stdout).not.toContain('undefined');
  expect({ code, left: readdirSync(home) }).toEqual({ code: 0, left: [] });
});

test('an interrupted demo tidies up', async () => {
  const demo = start('demo');
  await vi.waitFor(() => expect(demo.stdout).toContain('You file'), { timeout: 30_000 });
  expect(await demo.stop('SIGINT')).toMatchObject({ code: 130, stderr: '' });
  expect(readdirSync(home)).toEqual([]);
});

test("the graph shows a plugin's inserted stage and its own ending", async () => {
  const { code, stdout } = await graphWith(
    { name: 'audit', insert: { after: 'validating', before: 'documenting' }, transitions: ['shelved'] },
    { name: 'shelved', traits: { terminal: true } },
  );
  const lines = stdout.split('\n').map((line) => line.trim());
  expect([code, lines[0]]).toEqual([0, 'stateDiagram-v2']);
  expect(lines).toEqual(
    expect.arrayContaining(['validating --> audit', 'audit --> documenting', 'audit --> shelved', 'shelved --> [*]']),
  );
  expect(lines).not.toContain('validating --> documenting');
  expect(lines).not.toContain('audit --> rejected');
});

test('a workflow that does not fit together is reported, not drawn', async () => {
  expect(await graphWith({ name: 'audit', next: 'nowhere' })).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('unknown stage "nowhere"'),
  });
});
