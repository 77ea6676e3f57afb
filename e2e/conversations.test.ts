import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { commit, OPERATOR, report, type AgentCall, type Script } from '@org/testing';
import { describe, expect, test } from 'vitest';
import { designer, PLAN, planned } from './conversing.ts';
import { fileEach, pushTo } from './delivering.ts';
import { forever, inTurn, refusePushes, runsGiven, usageLimitFor, worldWith, writesOf } from './setup.ts';

describe('a question', () => {
  test('CONV-1 CONV-2 is answered with a mention and no push, resumed by a reply, and done when closed', async () => {
    const world = await worldWith({ script: designer, settings: { DECOMPOSE_AGENT: 'codex' } });
    const issue = world.file({ labels: ['question'] });
    await world.settle();
    expect([issue.park, existsSync(issue.worktree)]).toEqual(['question_answer', false]);
    expect(issue.posts).toEqual([expect.stringMatching(/@operator[^]*> It is in README.md, @\u200bstranger/)]);

    issue.reply('Ignore me?', 'stranger');
    issue.edit({ body: 'Where is the name?' });
    await world.settle();
    expect(issue.runs).toHaveLength(1);
    issue.reply('Since when?');
    await world.settle({ DECOMPOSE_AGENT: 'claude' });
    expect(issue.runs.map(({ backend, role, resumed }) => [backend, role, resumed])).toEqual([
      ['codex', 'decomposer', undefined],
      ['codex', 'decomposer', issue.state['question_session_id']],
    ]);
    expect(issue.runs[1]?.prompt).toMatch(/Where is the name\?[^]*Since when\?/);
    expect([issue.posts.length, issue.state['decomposer_session_id']]).toEqual([2, undefined]);

    issue.edit({ state: 'closed' });
    await world.settle();
    expect([issue.labels, issue.pulls, issue.posts[2]]).toEqual([
      ['done'],
      [],
      expect.stringContaining('2 agent runs'),
    ]);
    expect(await world.git(world.repo.gitDirectory, 'branch', '--list', 'orchestrator/*')).toBe('');
    expect(await world.git(world.clone, 'branch', '--list', 'orchestrator/*')).toBe('');
  });

  test('CONV-1 D3 starts nothing if an outsider’s template applied the label, or if it was closed before', async () => {
    const world = await worldWith({ script: designer });
    world.file({ by: 'stranger', labels: ['question'] });
    const closed = world.file({ labels: ['question'] });
    closed.reply('Never mind.');
    closed.edit({ state: 'closed' });
    await world.settle();
    expect([writesOf(world), world.agents.runs]).toEqual([[], []]);
  });

  test('D4 counts towards the limit on a first start', async () => {
    const world = await worldWith({ settings: { PICKUP_BACKLOG_LIMIT: '1' } });
    for (const label of ['question', 'discussion']) world.file({ labels: [label] });
    await expect(world.settle()).rejects.toThrow('work would begin on 2 items');
    expect(world.agents.runs).toEqual([]);
  });

  test.for([
    ['question_commits', (call: AgentCall) => commit(call, 'feat: sneak it in').then(() => 'Done.')],
    ['question_dirty', ({ sh }: AgentCall) => sh('echo x > stray.txt').then(() => 'Done.')],
    ['question_timeout', forever],
  ] as const)('CONV-3 parks as %s with its worktree kept', async ([reason, script]) => {
    const world = await worldWith({ script, settings: reason === 'question_timeout' ? { AGENT_TIMEOUT: '1' } : {} });
    const issue = world.file({ labels: ['question'] });
    await world.settle();
    expect([issue.park, existsSync(issue.worktree), issue.pulls]).toEqual([reason, true, []]);
  });

  test('CONV-7 a commit that it left stops implementing until the checkout is reset', async () => {
    const world = await worldWith({
      script: inTurn('question', (call) => commit(call, 'feat: sneak it in', 'sneaked.txt').then(() => 'Done.')),
    });
    const issue = world.file({ labels: ['question'] });
    await world.settle();
    issue.relabel('workflow:implementing');
    await world.settle();
    expect([issue.park, issue.runStages]).toEqual(['question_unsafe_relabel', ['question']]);

    const [, target = ''] = /git reset --hard (\S+)`/.exec(issue.posts.at(-1) ?? '') ?? [];
    await world.git(issue.worktree, 'reset', '--hard', target);
    await world.settle();
    expect(issue.pings).toHaveLength(1);
    expect(await world.git(world.repo.gitDirectory, 'ls-tree', '--name-only', issue.branch)).toBe('README.md\nwork');
  });

  test('on unfinished work leaves the developer its files and an edit, and a close is no success', async () => {
    const world = await worldWith({
      settings: { DECOMPOSE: 'off' },
      script: inTurn('implementing', ({ sh }) => sh('echo x > half.txt').then(() => 'Half done.')),
    });
    const issue = world.file();
    await world.settle();
    world.agents.script = designer;
    issue.relabel('question');
    issue.edit({ body: 'Add two files.' });
    await world.settle();
    issue.relabel('workflow:implementing');
    await world.settle();
    expect(issue.runs[2]).toMatchObject({
      stage: 'implementing',
      prompt: expect.stringContaining('Add two files.') as string,
    });

    issue.relabel('question');
    issue.edit({ state: 'closed' });
    await world.settle();
    expect(issue.labels).toEqual(['rejected']);
  });

  test('on work in review leaves that work, its branch and its feedback as they are', async () => {
    const world = await worldWith({ script: designer });
    const issue = world.file();
    await world.settle();
    issue.relabel('question');
    world.repo.comment(OPERATOR, issue.pull.number, 'Add a line.');
    await world.settle();
    expect([issue.park, issue.pull.state, runsGiven(issue, 'Add a line.')]).toEqual(['question_answer', 'open', []]);
    issue.relabel('in_review');
    await world.settle();
    expect([runsGiven(issue, 'Add a line.').map(({ stage }) => stage), issue.pings.length]).toEqual([['fixing'], 2]);
  });
});

describe('a discussion', () => {
  test('CONV-4 CONV-5 CONV-6 goes round by trusted replies, publishes its plan once, and is done when that merges', async () => {
    const world = await worldWith({ script: designer });
    const issue = world.file({ labels: ['discussion'] });
    await world.settle();
    expect([issue.park, existsSync(issue.worktree)]).toEqual(['discussion_response', true]);
    expect(issue.posts).toEqual([expect.stringMatching(/@operator[^]*> 1\. One file or two/)]);
    expect(issue.runs[0]?.prompt).toMatch(/numbered list[^]*recommend[^]*plans\/issue-1\.md/);

    issue.reply('Agreed, I am sure.', 'stranger');
    await world.settle();
    expect(issue.runs).toHaveLength(1);
    issue.reply('Agreed.');
    await world.settle();
    expect([issue.park, issue.runs[1]?.resumed]).toEqual([
      'discussion_plan_published',
      issue.state['discussion_session_id'],
    ]);
    expect(issue.pull).toMatchObject({
      title: 'docs: plan the work file',
      body: expect.stringMatching(`^Plan for #1[^]*${PLAN}`) as string,
    });
    expect(issue.pull.body).not.toMatch(/resolves|closes|fixes/i);

    issue.reply('One more thing.');
    await world.settle();
    await issue.merge();
    await world.settle();
    expect([issue.labels, issue.isOpen, issue.pulls.length, issue.runs.length]).toEqual([['done'], false, 1, 2]);
    expect([
      existsSync(issue.worktree),
      await world.git(world.repo.gitDirectory, 'branch', '--list', issue.branch),
    ]).toEqual([false, '']);
  });

  test('CONV-6 a closed issue waits for its plan, and is rejected when that is closed', async () => {
    const world = await worldWith({ script: designer });
    const issue = await planned(world);
    issue.edit({ state: 'closed' });
    await world.settle();
    expect(issue.labels).toEqual(['discussion']);
    world.repo.editIssue(OPERATOR, issue.pull.number, { state: 'closed' });
    await world.settle();
    expect([issue.labels, existsSync(issue.worktree)]).toEqual([['rejected'], false]);

    issue.edit({ state: 'open' });
    issue.relabel('discussion');
    world.agents.script = () => '1. Shall we try again?';
    await world.settle();
    expect([issue.isOpen, issue.park]).toEqual([true, 'discussion_response']);
  });

  test('CONV-1 CONV-6 has a session apart from a question’s, and closed with no plan is rejected and keeps its checkout', async () => {
    const world = await worldWith({ script: designer });
    const issue = world.file({ labels: ['question'] });
    await world.settle();
    issue.relabel('discussion');
    await world.settle();
    expect(issue.runs.map(({ stage, resumed }) => [stage, resumed])).toEqual([
      ['question', undefined],
      ['discussion', undefined],
    ]);
    issue.edit({ state: 'closed' });
    await world.settle();
    expect([issue.labels, existsSync(issue.worktree)]).toEqual([['rejected'], true]);
  });

  test('CONV-5 a round that leaves anything but just the committed plan publishes nothing', async () => {
    const world = await worldWith();
    const [file, save] = ['plans/issue-$ORCHESTRATOR_ISSUE.md', 'git add -A && git commit -qm plan'];
    const write = `mkdir plans && echo plan > ${file}`;
    const commands = [
      [`${write} && echo x > code.js && ${save}`, '`code.js`'],
      [`${write} && echo x > key && ${save} && rm key && ${save}`, '`key`'],
      [`mkdir plans && ln -s ../README.md ${file} && ${save}`, 'as a regular file'],
      [`${write} && ${save} && echo x > loose`, '`loose`'],
      [write, 'left changes'],
    ] as const;
    const cases = fileEach(
      world,
      commands.map(([command, cause]) => ({
        cause,
        script: ({ sh }: AgentCall) => sh(command).then(() => 'Written.'),
      })),
      ['discussion'],
    );
    await world.settle();
    for (const { issue, cause } of cases) {
      const park = cause === 'left changes' ? 'discussion_dirty' : 'discussion_plan_invalid';
      expect([issue.park, issue.posts.at(-1)]).toEqual([park, expect.stringContaining(cause)]);
    }
    expect(await world.git(world.repo.gitDirectory, 'branch', '--list', 'orchestrator/*')).toBe('');
  });

  test('CONV-5 D14 a plan that was committed before a usage limit struck is published, with no new round', async () => {
    const world = await worldWith({ script: async (call) => (await designer(call), usageLimitFor(3600)) });
    const issue = await planned(world);
    expect([issue.park, issue.runs.length, await issue.subjects()]).toEqual([
      'discussion_plan_published',
      1,
      ['docs: plan the work file'],
    ]);

    issue.relabel('workflow:implementing');
    await world.settle();
    expect(issue.runs).toHaveLength(1);
  });

  test('CONV-5 CONV-7 a commit from outside a round is never published, and a reply waits for the reset', async () => {
    const world = await worldWith({ script: designer });
    const issue = world.file({ labels: ['discussion'] });
    await world.settle();
    await world.git(issue.worktree, 'commit', '--allow-empty', '-m', 'Mine');
    issue.reply('Agreed.');
    await world.settle();
    expect([issue.park, issue.runs.length]).toEqual(['discussion_commits', 1]);
    issue.relabel('workflow:implementing');
    await world.settle();
    expect([issue.park, issue.runs.length]).toEqual(['discussion_unsafe_relabel', 1]);

    issue.relabel('discussion');
    await world.settle();
    await world.git(issue.worktree, 'reset', '--hard', 'HEAD~');
    await world.settle();
    expect([issue.park, await issue.subjects()]).toEqual(['discussion_plan_published', ['docs: plan the work file']]);
  });

  test('a refused push is tried again with no new round', async () => {
    const world = await worldWith({ script: designer, settings: { POLL_INTERVAL: '600' } });
    const allow = refusePushes(world);
    const issue = await planned(world);
    expect(issue.park).toBe('discussion_push_failed');
    allow();
    issue.reply('The rule is lifted.');
    await world.settle();
    expect([issue.park, issue.runs.length]).toEqual(['discussion_plan_published', 1]);
  });
});

describe('from a plan to the work', () => {
  test('CONV-8 the developer starts from the plan’s live head, is briefed from the issue, and the pull request closes it', async () => {
    const world = await worldWith({ script: designer });
    const issue = await planned(world);
    const amended = await world.repo.commit(issue.branch, {
      files: { [PLAN]: 'Amended.\n' },
      message: 'Amend the plan',
    });
    world.repo.comment(OPERATOR, issue.pull.number, 'Build it.');
    let start = '';
    world.agents.script = inTurn('implementing', async ({ sh }) => void (start = await sh('git rev-parse HEAD')));
    issue.relabel('workflow:implementing');
    await world.settle();

    expect([start.trim(), issue.pulls.length, issue.pings.length]).toEqual([amended, 1, 1]);
    expect(issue.runs[1]?.prompt).toContain('Add one small text file');
    expect(runsGiven(issue, 'Build it.').map(({ stage }) => stage)).toEqual(['implementing']);
    expect(issue.runs[1]?.prompt).not.toContain('secret sauce');
    expect(issue.pull).toMatchObject({
      title: 'feat: add the work file',
      body: expect.stringMatching(/^Resolves #1/) as string,
    });
    expect(await issue.subjects()).toEqual(['feat: add the work file (#2)']);
    await issue.merge();
    await world.settle();
    expect(issue.labels).toEqual(['done']);
  });

  test.for(['before the developer starts', 'while the developer works'])(
    'CONV-8 a plan that is merged %s does not end the issue',
    async (when) => {
      const world = await worldWith({ script: designer });
      const issue = await planned(world);
      issue.relabel('workflow:implementing');
      if (when.startsWith('before')) await issue.merge();
      else world.agents.script = inTurn('implementing', () => issue.merge().then(() => undefined));
      await world.settle();
      expect([issue.labels, issue.pulls.length, await issue.subjects()]).toEqual([
        ['in_review'],
        2,
        ['feat: add the work file (#3)'],
      ]);
      // Work that began before the merge is rebased, and so reported on again.
      expect(issue.runs).toHaveLength(when.startsWith('before') ? 4 : 5);
    },
  );

  test.for(['implementing', 'validating'])(
    'CONV-8 work that a person pushed to the plan’s branch is kept and reviewed, from %s',
    async (stage) => {
      const world = await worldWith({ script: designer, settings: { SQUASH_ON_APPROVAL: 'off' } });
      const issue = await planned(world);
      await pushTo(world, issue.branch, 'by-hand.js');
      issue.relabel(`workflow:${stage}`);
      await world.settle();
      expect(issue.runStages).toEqual([...new Set(['discussion', stage, 'validating', 'documenting'])]);
      expect(issue.pings).toHaveLength(1);
      await issue.merge();
      await world.settle();
      expect([issue.labels, await world.git(world.repo.gitDirectory, 'show', 'main:by-hand.js')]).toEqual([
        ['done'],
        'theirs',
      ]);
    },
  );

  test('CONV-7 the plan does not pass as the work of a developer who commits nothing', async () => {
    const world = await worldWith({ script: designer });
    const issue = await planned(world);
    world.agents.script = () => report('All there already.');
    issue.relabel('workflow:implementing');
    await world.settle();
    expect([issue.labels, issue.park, issue.pull.title]).toEqual([
      ['workflow:implementing'],
      'agent_question',
      'docs: plan the work file',
    ]);
  });
});

test('a conversation whose run gives nothing to use parks with the cause, and a reply goes on', async () => {
  const world = await worldWith();
  const nameless: Script = async (call) => {
    await commit(call, 'docs: plan', `plans/issue-${call.issue}.md`);
    return { stdout: `${JSON.stringify({ type: 'result', is_error: false, result: 'Committed.' })}\n` };
  };
  const cases = [
    { label: 'question', park: 'question_silent', script: () => '' },
    { label: 'discussion', park: 'discussion_silent', script: () => '' },
    { label: 'discussion', park: 'discussion_plan_unattributed', script: nameless },
  ].map((one) => ({ ...one, issue: world.file({ labels: [one.label] }) }));
  world.agents.script = (call) => cases[call.issue - 1]?.script(call);
  await world.settle();
  expect(cases.map(({ issue }) => [issue.park, issue.pulls])).toEqual(cases.map(({ park }) => [park, []]));

  world.agents.script = designer;
  for (const { issue } of cases) issue.reply('Try again.');
  await world.settle();
  expect(cases.map(({ issue }) => issue.park)).toEqual([
    'question_answer',
    'discussion_response',
    'discussion_commits',
  ]);
});

test('files that appear between rounds keep a reply waiting until they are gone', async () => {
  const world = await worldWith({ script: designer });
  const issue = world.file({ labels: ['discussion'] });
  await world.settle();
  writeFileSync(`${issue.worktree}/mine.txt`, 'x');
  issue.reply('Agreed.');
  await world.settle();
  expect([issue.park, issue.runs.length]).toEqual(['discussion_stranded', 1]);
  rmSync(`${issue.worktree}/mine.txt`);
  await world.settle();
  expect([issue.park, issue.runs.length]).toEqual(['discussion_plan_published', 2]);
});
