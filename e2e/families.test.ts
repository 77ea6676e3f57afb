import {
  BOT,
  commit,
  manifest,
  report,
  splitManifest,
  type IssueView,
  type Script,
  type Variables,
  type World,
} from '@org/testing';
import { expect, test } from 'vitest';
import { atWrite, crash, forever, inTurn, worldWith, writesOf } from './setup.ts';

const CHAIN = [[], [0]];
const DIAMOND = [[], [0], [0], [1, 2]];
const NEW_ISSUE = /^POST \S+\/issues /;

/** An issue whose decomposer gives these answers in turn. Its children's developers only ask, which is quick. */
async function family(answers: string[], settings?: Variables): Promise<{ world: World; parent: IssueView }> {
  const decomposer = inTurn('decomposing', ...answers.map((answer) => () => answer));
  const script: Script = (call) => (call.stage === 'implementing' ? 'Which file?' : decomposer(call));
  const world = await worldWith({ script, settings });
  return { world, parent: world.file() };
}

function stagesOf(parent: IssueView): string {
  return [parent, ...parent.children].map(({ labels }) => labels.join().replace('workflow:', '')).join(' ');
}

function finish(child: IssueView): void {
  child.relabel('done');
  child.edit({ state: 'closed' });
}

const summariesOf = ({ posts }: IssueView) => posts.filter((post) => post.startsWith(':scissors:'));

/** A poll asks for the repository's pull requests once. */
const pollsOf = ({ forge }: World) => forge.requests.filter(({ path }) => path.endsWith('/app/pulls')).length;

async function polls(world: World, count: number): Promise<void> {
  const target = pollsOf(world) + count;
  await world.until(() => pollsOf(world) >= target);
}

/** Reads of the issues themselves, as opposed to the repository's feeds. */
function readsOf({ forge }: World, { number }: IssueView): number {
  return forge.requests.filter(({ path }) => path.endsWith(`/issues/${number}/comments`)).length;
}

test('FAM-1 FAM-5 D21 a diamond is linked, is worked in the order of its dependencies, and ends its umbrella once', async () => {
  const world = await worldWith({
    script: inTurn('decomposing', () => splitManifest(DIAMOND)),
    settings: { BASE_SYNC: 'needed' },
  });
  const parent = world.file();
  await world.settle();
  expect(stagesOf(parent)).toBe('umbrella in_review blocked blocked blocked');
  expect(parent.state).toMatchObject({ children: [2, 3, 4, 5], dep_graph: { 1: [0], 2: [0], 3: [1, 2] } });
  expect(parent.children.map(({ state }) => state['parent_number'])).toEqual([1, 1, 1, 1]);
  expect(world.repo.subIssues(1)).toEqual([2, 3, 4, 5]);
  expect([2, 3, 4, 5].map((child) => world.repo.blockedBy(child))).toEqual([[], [2], [2], [3, 4]]);
  expect(summariesOf(parent)).toEqual([expect.stringContaining('- #5, after #3 and #4')]);
  expect(parent.child(0).runs[0]?.prompt).toContain('Add part 0.');

  const stages = [];
  for (const child of parent.children) {
    await child.merge();
    await world.settle();
    stages.push(stagesOf(parent));
  }
  expect(stages).toEqual([
    'umbrella done in_review in_review blocked',
    'umbrella done done in_review blocked',
    'umbrella done done done in_review',
    'done done done done done',
  ]);
  expect([parent.isOpen, parent.runStages, parent.pulls]).toEqual([false, ['decomposing'], []]);
  for (const { posts } of [parent, ...parent.children])
    expect(posts.filter((post) => /\d agent run/.test(post))).toHaveLength(1);
}, 180_000);

test('FAM-1 a parent with work of its own starts it after its children, on a forge that has no issue links', async () => {
  const { world, parent } = await family([splitManifest(CHAIN, { umbrella: false })]);
  world.repo.settings.hasSubIssues = false;
  await world.settle();
  expect([stagesOf(parent), parent.park, world.repo.subIssues(1)]).toEqual([
    'blocked implementing blocked',
    undefined,
    [],
  ]);

  for (const child of parent.children) {
    finish(child);
    await world.settle();
  }
  expect([stagesOf(parent), parent.runStages]).toEqual(['implementing done done', ['decomposing', 'implementing']]);
});

test('FAM-1 a split whose children wait for each other creates none', async () => {
  const { world, parent } = await family([splitManifest([[1], [0]])]);
  await world.settle();
  expect([parent.park, stagesOf(parent)]).toEqual(['decomposer_invalid_manifest', 'decomposing']);
});

test('FAM-1 an issue that a person labels as waiting, with nothing to wait for, parks', async () => {
  const world = await worldWith();
  const issues = ['blocked', 'umbrella'].map((stage) => world.file({ labels: [`workflow:${stage}`] }));
  await world.settle();
  expect(issues.map(({ park }) => park)).toEqual(['blocked_no_children', 'umbrella_no_children']);
});

test('FAM-2 a split from a checkout that the decomposer dirtied is not used, and a reply resumes its session', async () => {
  const { world, parent } = await family([splitManifest(CHAIN)]);
  const { script } = world.agents;
  world.agents.script = async ({ sh }) => (await sh('touch stray.txt'), splitManifest(CHAIN));
  await world.settle();
  expect([parent.park, stagesOf(parent)]).toEqual(['decomposer_dirty', 'decomposing']);

  world.agents.script = script;
  parent.reply('Only read this time.');
  await world.settle();
  expect([stagesOf(parent), parent.runs[1]?.resumed]).toEqual(['umbrella implementing blocked', 'session-1']);
});

test('FAM-3 an interrupted split adopts its own child, and neither a copy of it nor a child of another split', async () => {
  const { world, parent } = await family([splitManifest(CHAIN)]);
  atWrite(world, NEW_ISSUE, () =>
    crash(world, () => {
      const second = parent.child(0).body.replace('index=0', 'index=1').replace('Parent: #1', '');
      const ofAnother = second.replace(/attempt=\w+/, `attempt=${'0'.repeat(16)}`);
      world.file({ by: 'stranger', body: second });
      world.file({ by: BOT, body: second + ofAnother });
    }),
  );
  await world.settle();
  expect([parent.state['children'], stagesOf(parent), summariesOf(parent).length, parent.runs.length]).toEqual([
    [2, 5],
    'umbrella implementing blocked',
    1,
    1,
  ]);
});

test('FAM-3 on a forge whose reads lag, a split that loses an answer opens no second child and parks nothing', async () => {
  const { world, parent } = await family([splitManifest(DIAMOND)], { GITHUB_SETTLE_SECONDS: '2' });
  world.forge.conditions.readLagMs = 1500;
  atWrite(world, /^POST \S+\/issues .*Part 1/, () => ({ drop: 'after' }));
  world.start();
  await world.until(() => parent.children[0]?.park === 'agent_question', 100_000);
  expect([stagesOf(parent), world.repo.subIssues(1), world.repo.blockedBy(5)]).toEqual([
    'umbrella implementing blocked blocked blocked',
    [2, 3, 4, 5],
    [3, 4],
  ]);
  const parked = [parent, ...parent.children].filter(({ posts }) => posts.join().includes('Parked as'));
  expect(parked.map(({ number }) => number)).toEqual([2]);
}, 120_000);

test('FAM-3 a split that GitHub cuts short starts no child, and the next one names what it left', async () => {
  const { world, parent } = await family([splitManifest(CHAIN), splitManifest(CHAIN)]);
  atWrite(world, /^POST \S+\/issues .*Part 1/, () => ({ status: 422, message: 'Validation Failed' }));
  await world.settle();
  expect([parent.park, stagesOf(parent)]).toEqual(['child_create_failed', 'decomposing blocked']);

  parent.reply('/orchestrator continue');
  await world.settle();
  expect([stagesOf(parent), parent.state['children']]).toEqual(['umbrella blocked implementing blocked', [3, 4]]);
  expect(summariesOf(parent)).toEqual([expect.stringContaining('left as they are: #2.')]);
});

test('FAM-4 D21 a pause on a child or on its parent delays the release, and parks nothing', async () => {
  const { world, parent } = await family([splitManifest(CHAIN)]);
  await world.settle();
  finish(parent.child(0));
  for (const held of [parent.child(1), parent]) {
    held.label('paused');
    await world.settle();
    held.unlabel('paused');
    expect([stagesOf(parent), parent.park, parent.child(1).park]).toEqual([
      'umbrella done blocked',
      undefined,
      undefined,
    ]);
  }
  await world.settle();
  expect(stagesOf(parent)).toBe('umbrella done implementing');
});

test('FAM-4 a closed child is not released, and parks its parent until it is reopened', async () => {
  const { world, parent } = await family([splitManifest(CHAIN)]);
  await world.settle();
  finish(parent.child(0));
  parent.child(1).edit({ state: 'closed' });
  await world.settle();
  expect([stagesOf(parent), parent.park]).toEqual(['umbrella done blocked', 'child_manually_closed']);

  parent.child(1).edit({ state: 'open' });
  await world.settle();
  expect([stagesOf(parent), parent.park]).toEqual(['umbrella done implementing', undefined]);
});

test('FAM-4 FAM-5 a rejected child parks its parent once, and holds its siblings until a person calls it done', async () => {
  const { world, parent } = await family([splitManifest([[], [], [1]])]);
  await world.settle();
  parent.child(0).edit({ state: 'closed' });
  await world.settle();
  finish(parent.child(1));
  await world.settle();
  expect([stagesOf(parent), parent.park]).toEqual(['umbrella rejected done blocked', 'child_rejected']);
  expect(parent.posts.filter((post) => post.includes('child_rejected'))).toHaveLength(1);

  finish(parent.child(0));
  await world.settle();
  expect([stagesOf(parent), parent.park]).toEqual(['umbrella done done implementing', undefined]);
});

test.for([
  { edit: { parent_number: 3 }, repair: { parent_number: 1 } },
  { edit: { late_ancestry_depth: 1 }, repair: { late_ancestry_depth: null } },
])(
  'FAM-6 a child with $edit, which its receipt contradicts, parks until that is put right',
  async ({ edit, repair }) => {
    const { world, parent } = await family([splitManifest(CHAIN)]);
    await world.settle();
    const child = parent.child(1);
    child.editState(edit);
    finish(parent.child(0));
    await world.settle();
    expect([child.park, child.runs]).toEqual(['replacement_lineage_unproved', []]);

    child.editState(repair);
    await world.settle();
    expect(stagesOf(parent)).toBe('umbrella done implementing');
  },
);

test('FAM-6 D21 a receipt that the parent does not bear out seeds nothing, and a second copy of a child is withdrawn', async () => {
  const { world, parent } = await family([splitManifest(CHAIN)]);
  await world.settle();
  const { body } = parent.child(0);
  const labels = ['workflow:blocked'];
  const stray = world.file({ by: BOT, labels, body: body.replace('index=0', 'index=7') });
  const twin = world.file({ by: BOT, labels, body });
  await world.settle();
  expect([stray.park, stray.state['parent_number']]).toEqual(['replacement_lineage_unproved', undefined]);
  expect([twin.labels, twin.isOpen, twin.runs, parent.park]).toEqual([['rejected'], false, [], undefined]);
});

test('D18 a remark on a parent shows the decomposer the children, and its ACK keeps them', async () => {
  const { world, parent } = await family([splitManifest(CHAIN), 'ACK: Nothing changes.']);
  await world.settle();
  parent.reply('Looking forward to this.');
  await world.settle();
  expect(parent.runs[1]?.prompt).toMatch(/Looking forward[^]*#2 \(implementing\): Part 0\n- #3 \(blocked\): Part 1/);

  finish(parent.child(0));
  await world.settle();
  expect([stagesOf(parent), parent.runs.length]).toEqual(['umbrella done implementing', 2]);
});

const ANCESTRY = {
  late_ancestry_root_issue: 90,
  late_ancestry_depth: 2,
  late_ancestry_cycle_id: 1,
  late_ancestry_generation: 1,
};

test('FAM-7 an edit splits a parent afresh, the new children inherit its lineage, and the old are not released', async () => {
  const { world, parent } = await family([splitManifest(CHAIN), splitManifest([[]])]);
  await world.settle();
  parent.editState(ANCESTRY);
  parent.edit({ body: 'Add other files.' });
  await world.settle();
  expect([parent.state['children'], parent.runs[1]?.resumed]).toEqual([[4], undefined]);
  expect(parent.child(2).state).toMatchObject({ parent_number: 1, ...ANCESTRY });
  expect(summariesOf(parent)[1]).toContain('left as they are: #2, #3.');

  finish(parent.child(0));
  finish(parent.child(2));
  await world.settle();
  expect(stagesOf(parent)).toBe('done done blocked done');
});

test('FAM-7 a parent with only part of a lineage creates no child', async () => {
  const { world, parent } = await family([splitManifest(CHAIN), splitManifest([[]])]);
  await world.settle();
  parent.editState({ ...ANCESTRY, late_ancestry_depth: null });
  parent.edit({ body: 'Add other files.' });
  await world.settle();
  expect([parent.park, parent.children.length]).toEqual(['replacement_lineage_unproved', 2]);

  parent.editState(ANCESTRY);
  await world.settle();
  expect([parent.park, parent.runs.length]).toEqual([undefined, 2]);
  expect(parent.child(2).state).toMatchObject(ANCESTRY);
});

test('FAM-7 a parent that is edited down to one piece of work lets its children go', async () => {
  const { world, parent } = await family([splitManifest(CHAIN), manifest()]);
  await world.settle();
  parent.edit({ body: 'One file is enough.' });
  await world.settle();
  finish(parent.child(0));
  await world.settle();
  expect([stagesOf(parent), parent.state['children'] ?? []]).toEqual(['implementing done blocked', []]);
});

test('TICK-3 a family moves on, and a closed issue ends, while another issue has the only slot', async () => {
  const { world, parent } = await family([splitManifest(CHAIN)], { MAX_PARALLEL_ISSUES_GLOBAL: '1' });
  await world.settle();
  world.agents.script = forever;
  const busy = world.file();
  world.start();
  await world.until(() => busy.runs.length > 0);

  finish(parent.child(0));
  await world.until(() => stagesOf(parent) === 'umbrella done implementing');
  parent.child(1).edit({ state: 'closed' });
  await world.until(() => parent.park === 'child_rejected');
  expect([stagesOf(parent), parent.child(1).runs]).toEqual(['umbrella done rejected', []]);
});

test('TICK-4 D21 with no sweep, a waiting family costs no requests, and the poll after a merge releases a child', async () => {
  const world = await worldWith({ script: inTurn('decomposing', () => splitManifest(CHAIN)) });
  const parent = world.file();
  await world.settle();
  world.start(['serve'], { CLOSED_ISSUE_SWEEP_EVERY_N_TICKS: '100000', POLL_INTERVAL: '1' });
  await polls(world, 4);
  const before = world.forge.requests.length;
  await polls(world, 3);
  const idle = world.forge.requests.slice(before).filter(({ kind }) => kind === 'api');
  expect(idle.filter(({ path, status }) => status !== 304 || /issues\/[13]\b/.test(path))).toEqual([]);

  const isReleased = () => !parent.child(1).labels.includes('workflow:blocked');
  // The poll that sees the merge is the last one to get an answer.
  let asked = 0;
  world.forge.intercept = async ({ path }) => {
    if (path.endsWith('/app/issues')) await (asked++ === 0 ? parent.child(0).merge() : world.until(isReleased));
    return undefined;
  };
  await world.until(isReleased);
  expect([parent.child(0).labels, asked <= 2]).toEqual([['done'], true]);
});

test('TICK-4 the sweep reads a waiting issue at only one of its turns in DEPENDENCY_POLL_EVERY_N_TICKS', async () => {
  const { world, parent } = await family([splitManifest(CHAIN)]);
  await world.settle();
  world.start(['serve'], { DEPENDENCY_POLL_EVERY_N_TICKS: '4' });
  await polls(world, 10);
  const [working, waiting] = [readsOf(world, parent.child(0)), readsOf(world, parent.child(1))];
  await world.until(() => readsOf(world, parent.child(0)) >= working + 9);
  expect(readsOf(world, parent.child(1)) - waiting).toBeOneOf([1, 2, 3]);
});

test('TICK-5 a family that was closed while the daemon was down is found, and only the child at work is written to', async () => {
  const { world, parent } = await family([splitManifest(CHAIN)]);
  await world.settle();
  for (const issue of [parent, ...parent.children]) issue.edit({ state: 'closed' });
  const before = [parent, parent.child(1)].map(({ posts, state }) => [posts, state]);
  await world.settle();
  expect(stagesOf(parent)).toBe('umbrella rejected blocked');
  expect([parent, parent.child(1)].map(({ posts, state }) => [posts, state])).toEqual(before);

  const writes = writesOf(world);
  await world.settle();
  expect(writesOf(world)).toEqual(writes);
});

test('TICK-9 a close of a late split that is undone before any poll still cancels it, and releases no further child', async () => {
  const children = CHAIN.map((after) => ({
    title: 'A slice',
    body: 'One file.',
    depends_on: after,
    estimated_added_lines: 1,
  }));
  const world = await worldWith({
    settings: { MAX_ADDED_LINES: '2' },
    async script(call) {
      if (call.prompt.includes('orchestrator-late-manifest'))
        return manifest({ decision: 'split', children }).replace('-manifest', '-late-manifest');
      if (call.stage !== 'implementing') return undefined;
      if (call.issue !== 1) return 'Which file?';
      return (await commit(call, 'feat: add it all', 'work/all.txt', 'a\nb\nc'), report());
    },
  });
  const parent = world.file();
  await world.settle();
  expect(stagesOf(parent)).toBe('umbrella implementing blocked');

  parent.edit({ state: 'closed' });
  parent.edit({ state: 'open' });
  await world.settle();
  finish(parent.child(0));
  await world.settle();
  expect([parent.state['late_cancelled'], stagesOf(parent)]).toEqual([true, 'umbrella done blocked']);
});
