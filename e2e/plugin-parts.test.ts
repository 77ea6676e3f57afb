import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { deliveryWorld, settledIssue } from './delivering.ts';
import { usePlugin, worldWith } from './setup.ts';

const FAILS = `() => { throw new Error('Out of cheese'); }`;

/** A world whose developer is a plugin's backend, with these parts in place of working ones. */
async function withBackend(parts: string) {
  const world = await deliveryWorld({ settings: { DEV_AGENT: 'parrot', PLUGIN_TIMEOUT: '2' } });
  const program = world.path('parrot');
  writeFileSync(program, `#!/bin/sh\ncat >/dev/null\necho "{\\"says\\": \\"Which $1?\\"}"\n`, { mode: 0o755 });
  world.settings['PARROT_BIN'] = program;
  usePlugin(
    world,
    `() => ({ name: 'parrot', backends: [{
      name: 'parrot', inherits: /^PARROT_/, args: () => ['file'],
      reader() {
        let message;
        return { event: ({ says }) => ((message = says), 'finished'), finish: () => ({ message, sessionId: 's' }) };
      },
      ${parts}
    }] })`,
  );
  return world;
}

test.for(['', `steps: ${FAILS}`, `steps: () => ({ event: ${FAILS}, rest: ${FAILS} })`, `skills: ${FAILS}`])(
  "a plugin's backend runs its program and reads the answer, whatever becomes of the records: %s",
  async (parts) => {
    const issue = await settledIssue(await withBackend(parts));
    expect([issue.park, issue.posts.at(-1)]).toEqual(['agent_question', expect.stringContaining('> Which file?')]);
  },
);

test.for([
  { parts: `reader: () => ({ event: ${FAILS}, finish: () => ({ message: 'Done.' }) })`, runs: 1 },
  { parts: `reader: () => ({ event: () => 'working', finish: ${FAILS} })`, runs: 1 },
  ...['reader', 'args', 'stdin', 'files'].map((name) => ({ parts: `${name}: ${FAILS}`, runs: 0 })),
])(
  'PLUG-4 a backend that throws costs its issue one park with the cause, and $runs runs: $parts',
  async ({ parts, runs }) => {
    const world = await withBackend(parts);
    const issue = world.file();
    world.start();
    await world.until(() => issue.park);
    expect(issue.posts.filter((post) => post.includes('Out of cheese'))).toHaveLength(1);
    expect(issue.state['agent_runs_used'] ?? 0).toBe(runs);
  },
);

test('PLUG-4 a survey, a pull rule, a sweep or a run reader that throws is logged, and work goes on', async () => {
  const world = await deliveryWorld();
  const parts = {
    surveyor: `surveys: [${FAILS}]`,
    marker: `pullRules: [{ name: 'marker', decide: ${FAILS} }]`,
    sweeper: `sweeps: [{ name: 'sweeper', isDue: ${FAILS}, objection: ${FAILS} }]`,
    reader: `runReaders: [${FAILS}]`,
  };
  const paths = Object.entries(parts).map(([name, part]) => {
    writeFileSync(world.path(`${name}.mjs`), `export default () => ({ name: '${name}', ${part} })`);
    return world.path(`${name}.mjs`);
  });
  await world.repo.commit('theirs', { files: { theirs: 'x' }, message: 'Theirs' });
  await world.repo.createPull('stranger', { title: 'Theirs', head: 'theirs', base: 'main' });
  const issue = world.file();
  const daemon = world.start(['serve'], { ORCHESTRATOR_PLUGINS: paths.join() });
  const causes = ['not surveyed', ...['marker', 'sweeper', 'reader'].map((name) => `${name} failed`)];
  await world.until(
    () => issue.pings.length > 0 && causes.every((cause) => daemon.stderr.includes(`${cause}: Out of`)),
  );
  expect([issue.park, (await daemon.stop()).code]).toEqual([undefined, 143]);
});

test('PLUG-4 a probe that throws leaves its park standing, and a handler of commands that throws parks', async () => {
  const world = await worldWith();
  usePlugin(
    world,
    `({ plan, job }) => ({ name: 'faulty', stages: [
      { name: 'probes', parks: { shut: { endsOn: 'reply', heals: ${FAILS} } }, decide: () => plan().park('shut') },
      { name: 'runs', decide: () => job.commands('ran', { commands: ['true'], timeoutSeconds: 10 }), commandResults: { ran: ${FAILS} } },
    ] })`,
  );
  const [probes, runs] = ['probes', 'runs'].map((name) => world.file({ labels: [`workflow:${name}`] }));
  const { stderr } = await world.settle();
  expect([probes?.park, probes?.posts.length, stderr]).toEqual(['shut', 1, expect.stringContaining('Out of cheese')]);
  expect([runs?.park, runs?.posts]).toEqual(['plugin_failed', [expect.stringContaining('runs.ran')]]);
});
