import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { commit, OPERATOR, report } from '@org/testing';
import { expect, test } from 'vitest';
import {
  addTwelveLines,
  adjudications,
  authorize,
  frozenCommit,
  implemented,
  isAdjudication,
  lateEvents,
  oversizedIn,
  saying,
  SINGLE,
  SMALL,
} from './oversized.ts';
import { inTurn, worldWith } from './setup.ts';

test.for([
  { name: 'a change at the ceiling', settings: { MAX_ADDED_LINES: '12' } },
  { name: 'any change with DECOMPOSE off', settings: { ...SMALL, DECOMPOSE: 'off' } },
  { name: 'a change whose excess is excluded', settings: { ...SMALL, SIZE_GATE_EXCLUDE: 'b.*' } },
])('SIZE-1 $name goes out', async ({ settings }) => {
  const issue = await implemented(await worldWith({ settings, script: oversizedIn('implementing', SINGLE) }));
  expect([issue.pings.length, adjudications(issue)]).toEqual([1, []]);
});

test('SIZE-2 SIZE-4 SIZE-5 attributes hide no line, and neither a new limit, a new base nor a relabel reopens the decision', async () => {
  const world = await worldWith({
    settings: SMALL,
    files: { '.gitattributes': '*.txt binary\n' },
    script: oversizedIn('implementing', SINGLE),
  });
  const issue = await implemented(world);
  const frozen = {
    late_additions: 12,
    late_threshold: 10,
    late_candidate_sha: frozenCommit(issue),
    late_base_sha: await world.repo.head('main'),
  };
  await world.repo.commit('main', { files: { 'other.txt': 'theirs\n' }, message: 'Move' });
  issue.relabel('workflow:implementing');
  await world.settle({ MAX_ADDED_LINES: '100' });
  expect(issue.state).toMatchObject(frozen);
  expect([issue.labels, issue.park, issue.pulls, issue.runs.length]).toEqual([
    ['workflow:decomposing'],
    'late_single_decision',
    [],
    2,
  ]);

  authorize(issue);
  await world.settle();
  expect([issue.pings.length, adjudications(issue).length]).toEqual([1, 1]);
});

test('SIZE-4 a description that a person wrote during the hold stays', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('documenting', SINGLE) });
  const issue = await implemented(world);
  world.repo.editIssue(OPERATOR, issue.pull.number, { body: 'Mine. Resolves #1' });
  authorize(issue);
  await world.settle();
  expect([issue.pull.body, issue.pings.length]).toEqual(['Mine. Resolves #1', 1]);
});

test.for([
  { stage: 'implementing', ends: '`continue`' },
  { stage: 'documenting', ends: 'the open pull request' },
])(
  'SIZE-3 a change that cannot be measured parks once, unpushed, and $ends has it measured again with no agent',
  async ({ stage }) => {
    const world = await worldWith({ settings: { ...SMALL, SQUASH_ON_APPROVAL: 'off', PR_REF_IN_SUBJECT: 'off' } });
    let [sha, object, saved] = ['', '', ''];
    world.agents.script = inTurn(stage, async (call) => {
      await commit(call, 'feat: add a file', 'a.txt');
      const id = await call.sh('git rev-parse HEAD:a.txt');
      [object, saved] = [`${world.clone}/.git/objects/${id.slice(0, 2)}/${id.slice(2)}`, world.path('object')];
      // An index entry that is older than the index is trusted, so `git status` does not miss the blob.
      await call.sh(`touch -t 200001010000 a.txt && git status && mv ${object} ${saved}`);
      sha = await call.sh('git rev-parse HEAD');
      return report();
    });
    const issue = await implemented(world);
    await world.settle();
    expect([issue.park, saying(issue, 'cannot be measured').length]).toEqual(['late_measurement_failed', 1]);
    expect(await world.repo.head(issue.branch)).not.toBe(sha);
    expect(lateEvents(world)).toMatchObject([{ event: 'late_failure', failure: 'measurement', source_sha: sha }]);

    renameSync(saved, object);
    if (stage === 'implementing') issue.reply('/orchestrator continue');
    await world.settle();
    expect([issue.pings.length, issue.runStages]).toEqual([1, ['implementing', 'validating', 'documenting']]);
  },
);

test('SIZE-3 a base that cannot be reached is asked for quietly, parks once if that lasts, and is then measured with no rerun', async () => {
  const world = await worldWith({ settings: SMALL });
  const issue = world.file({ labels: ['workflow:implementing'] });
  world.agents.script = async (call) => {
    if (isAdjudication(call)) return SINGLE;
    world.forge.intercept = ({ kind }) => (kind === 'git' ? { status: 503 } : undefined);
    return addTwelveLines(call);
  };
  world.start();
  await world.until(() => issue.runs.length > 0);
  const root = world.path('wt-orchestrator/.orchestrator');
  const failures = `${root}/${readdirSync(root).find((name) => /^\d+$/.test(name))}/issue-1/failures.json`;
  await world.until(() => existsSync(failures) && JSON.parse(readFileSync(failures, 'utf8')).count > 3);
  expect([issue.park, issue.posts]).toEqual([undefined, []]);

  // The outage is made to have begun long ago.
  await world.until(() => issue.park ?? writeFileSync(failures, JSON.stringify({ count: 4, since: 0 })));
  world.forge.intercept = undefined;
  await world.until(() => issue.park === 'late_single_decision');
  expect([saying(issue, 'Parked as `fetch_failed`').length, issue.runStages]).toEqual([
    1,
    ['implementing', 'decomposing'],
  ]);
});

test('a held pull request that a person merges ends the issue', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('documenting', SINGLE) });
  const issue = await implemented(world);
  await issue.merge();
  await world.settle();
  expect([issue.labels, issue.isOpen, issue.park]).toEqual([['done'], false, undefined]);
});
