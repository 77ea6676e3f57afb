import { cpSync, existsSync, readdirSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { CHECKOUT, INSTALL_MS, npm, outside, pack, run, typeCheck } from './outside.ts';

const TYPESCRIPT_PLUGIN = `
import type { Issue, Plan, PluginFactory } from 'orchestrator/plugin';

const audit: PluginFactory = ({ defineStage, plan, v }) => {
  const note = (issue: Issue): Plan => plan().comment(\`Audited pull request \${issue.state.pr_number?.toFixed()}.\`);
  const stage = defineStage({
    name: 'audit',
    insert: { after: 'validating', before: 'documenting' },
    state: { audits: v.number() },
    decide: (issue) => (issue.state.audits ? plan() : note(issue)).advance(),
  });
  return { name: 'audit', stages: [stage] };
};
export default audit;
`;

const PACKAGED_PLUGIN = {
  'package.json': { name: 'orchestrator-plugin-sign-off', version: '1.0.0', type: 'module', exports: './index.js' },
  'index.js': `export default ({ plan }) => ({
    name: 'sign-off',
    stages: [{ name: 'sign_off', insert: { after: 'documenting', before: 'in_review' }, decide: () => plan().advance() }],
  });`,
};

const AUTHORS_TEST = `
import { World } from 'orchestrator/testing';

const world = await World.create({ settings: { ORCHESTRATOR_PLUGINS: \`\${import.meta.dirname}/audit.mts\` } });
try {
  const issue = world.file();
  await world.settle();
  console.log(issue.labels.join(), JSON.stringify(world.forge.requests));
} finally {
  await world.close();
}
`;

const folder = outside();
const sources = { 'a tarball': '', 'a git URL': '' };
let plugin: string;

/** A repository whose one commit is the working tree, changes that are not committed included. */
async function snapshot(): Promise<string> {
  const copy = folder('repository');
  const listing = await run(CHECKOUT, ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const path of listing.split('\0').filter((name) => name && existsSync(join(CHECKOUT, name)))) {
    cpSync(join(CHECKOUT, path), join(copy, path), { recursive: true });
  }
  const git = (...args: string[]) => run(copy, ['git', ...args], { GIT_CONFIG_GLOBAL: devNull });
  await git('init', '--quiet');
  await git('add', '--all');
  await git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--quiet', '-m', 'Snapshot');
  return `git+${pathToFileURL(copy).href}`;
}

beforeAll(async () => {
  [sources['a tarball'], sources['a git URL'], plugin] = await Promise.all([
    pack(CHECKOUT, folder('tarballs')),
    snapshot(),
    pack(folder('sign-off', PACKAGED_PLUGIN), folder('tarballs')),
  ]);
}, INSTALL_MS);

describe.concurrent.for([
  ['a git URL', 'globally'],
  ['a git URL', 'locally'],
  ['a tarball', 'globally'],
  ['a tarball', 'locally'],
] as const)('installed from %s, %s', { timeout: INSTALL_MS }, ([source, scope]) => {
  const name = `${source} ${scope}`;
  const [cwd, prefix] = [folder(`${name}/project`), folder(`${name}/prefix`)];
  const isGlobal = scope === 'globally';
  const program = isGlobal ? join(prefix, 'bin/orchestrator') : join(cwd, 'node_modules/.bin/orchestrator');
  const HOME = folder(`${name}/home`);

  beforeAll(async () => {
    await npm(cwd, 'install', ...(isGlobal ? ['--global', '--prefix', prefix] : []), sources[source], plugin);
    folder(`${name}/project`, { 'audit.mts': TYPESCRIPT_PLUGIN });
  }, INSTALL_MS);

  test('it runs the demo', async () => {
    expect(await run(cwd, [program, 'demo'], { HOME })).toContain('#1 is done.');
  });

  test('it loads a TypeScript plugin and a packaged one', async () => {
    const ORCHESTRATOR_PLUGINS = './audit.mts,orchestrator-plugin-sign-off';
    const graph = await run(cwd, [program, 'graph'], { HOME, ORCHESTRATOR_PLUGINS });
    expect(graph).toContain('validating --> audit');
    expect(graph).toContain('documenting --> sign_off');
  });

  if (isGlobal) return;

  test('it brings neither Temporal nor a build tool', () => {
    const installed = readdirSync(join(cwd, 'node_modules')).filter((entry) => !entry.startsWith('.'));
    expect(installed).toEqual(['orchestrator', 'orchestrator-plugin-sign-off']);
  });

  test("an author's plugin and test type-check, and the test runs on the installed CLI", async () => {
    folder(`${name}/project`, { 'test.mts': AUTHORS_TEST, 'test.mjs': AUTHORS_TEST });
    await typeCheck(cwd, 'audit.mts', 'test.mts');
    expect(await run(cwd, ['node', 'test.mjs'], { HOME })).toMatch(/^in_review .*Audited pull request 2\./);
  });

  test('wrong plugins fail the type check', async () => {
    const wrong = {
      'decision.mts': TYPESCRIPT_PLUGIN.replace('.advance()', '.toString()'),
      'fact.mts': TYPESCRIPT_PLUGIN.replace('toFixed', 'toUpperCase'),
      'own-fact.mts': TYPESCRIPT_PLUGIN.replace('state.audits', 'state.audits?.length'),
      'value.mts': "import { plan } from 'orchestrator/plugin';\nplan();",
    };
    folder(`${name}/project`, wrong);
    const errors = await typeCheck(cwd, ...Object.keys(wrong)).catch(String);
    expect(errors).toMatch(/^decision\.mts.*Type 'string' is not assignable/m);
    expect(errors).toMatch(/^fact\.mts.*'toUpperCase' does not exist on type 'number'/m);
    expect(errors).toMatch(/^own-fact\.mts.*'length' does not exist on type 'number'/m);
    expect(errors).toMatch(/^value\.mts.*exported using 'export type'/m);
  });
});
