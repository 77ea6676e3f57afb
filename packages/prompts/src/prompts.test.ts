import type { Inbox, Issue, Message } from '@org/registry';
import { expect, test } from 'vitest';
import * as prompts from './index.ts';

const HEAD = 'a'.repeat(40);
const said = (body: string): Message => ({ surface: 'issue', id: 1, author: 'ann', body, at: 0 });
const issueWith = (inbox: Partial<Inbox> = {}, rest: Partial<Issue> = {}) =>
  ({
    repo: { slug: 'acme/app', baseBranch: 'main' },
    siblings: [],
    number: 7,
    stage: { name: 'implementing' },
    state: {},
    title: 'Add a file',
    body: 'Any file.',
    inbox: { thread: [], unread: [], ...inbox },
    ...rest,
  }) as Issue;

const resumed = issueWith({}, { resumed: { by: 'reply', park: { reason: 'agent_question', endsOn: 'reply' } } });
const material = { base: 'main', head: HEAD, verifyCommands: [] };
const developing = {
  implement: prompts.implementPrompt(issueWith()),
  resume: prompts.implementPrompt(resumed),
  fix: prompts.fixPrompt(issueWith(), 'Fix it.', [], false),
  revise: prompts.revisePrompt(issueWith({ drift: true }), true),
};
const committing = Object.entries({
  ...developing,
  conflict: prompts.conflictPrompt(issueWith(), HEAD, []),
  document: prompts.documentationPrompt('main'),
  discuss: prompts.discussionPrompt('plans/issue-7.md'),
});

test.each(committing)('PROMPT-2 PROMPT-4 the %s prompt teaches subjects and foreground commands', (_, prompt) => {
  for (const rule of [
    /git log --oneline/,
    /one subject line, with no body/,
    /Never end .*\(#\d+\)/,
    /foreground.*poll/,
  ]) {
    expect(prompt).toMatch(rule);
  }
});

test('PROMPT-4 read-only prompts omit the foreground rule', () => {
  expect(prompts.decomposePrompt([]) + prompts.reviewPrompt(material) + prompts.QUESTION_PROMPT).not.toMatch(
    /foreground|poll/,
  );
});

test.each(Object.entries(developing))('PROMPT-3 the %s prompt teaches a report that we can read', (_, prompt) => {
  for (const rule of ['final state', '4,000 characters', 'no section on tests', 'never make a commit just for']) {
    expect(prompt).toContain(rule);
  }
  const example = /^REPORT: READY$[^]*^REPORT: END$/m.exec(prompt)?.[0] ?? '';
  expect(prompts.readDeveloperReply(example).kind).toBe('report');
});

test('PROMPT-6 feedback is answered in the report, and ACK is offered only where it counts', () => {
  expect(developing.fix).toContain('answered in the report');
  expect(developing.fix).not.toContain('ACK:');
  expect(prompts.fixPrompt(issueWith(), undefined, [], true)).toMatch(/neither the branch nor the report.*ACK:/);
});

test('PROMPT-5 a reviewer gets the whole report, the commands, and only the evidence handed in', () => {
  const report = 'A long report. '.repeat(3800);
  const bare = prompts.reviewPrompt({ ...material, report, verifyCommands: ['npm test', 'make "a b"'] });
  expect(bare).toContain(report);
  expect(bare).toContain('\nnpm test\nmake "a b"\n');
  expect(bare).toContain(`VERIFICATION: RUN ${HEAD}`);
  expect(bare).not.toContain('REUSED');

  const commands = [{ command: 'npm test', exit_status: 0, output: '3 passed' }];
  const prompt = prompts.reviewPrompt({ ...material, evidence: { content: 'beef', tested: HEAD, commands } });
  expect(prompt).toContain('`npm test` -- exit 0\n\n```text\n3 passed\n```');
  expect(prompt).toContain('VERIFICATION: REUSED sha256:beef');
});

test('the manifests that the decomposer is shown are ones that we accept', () => {
  const examples = prompts.decomposePrompt([]).match(/^```[^]*?^```$/gm) ?? [];
  expect(examples.map((example) => prompts.readDecomposerReply(example))).toMatchObject([
    { manifest: { decision: 'single' } },
    { manifest: { decision: 'split' } },
  ]);
});

test('D18 the decomposer is offered ACK only where there are children to keep', () => {
  expect(prompts.decomposePrompt([])).not.toContain('ACK:');
  expect(prompts.decomposePrompt(['- #2 (blocked): A part'])).toMatch(/#2 \(blocked\): A part[^]*ACK:/);
});

test('D16 a briefing keeps the last 60,000 characters of the thread, and unread comments whole', () => {
  const [kept, unread] = ['k'.repeat(60_000), 'u'.repeat(65_000)];
  const prompt = prompts.briefing(issueWith({ thread: [said(`oldest ${kept}`)], unread: [said(unread)] }), 'Go.');
  expect([kept, unread, 'oldest'].map((text) => prompt.includes(text))).toEqual([true, true, false]);
});

test('PROMPT-1 a briefing names 20 other repositories, and counts the rest', () => {
  const siblings = Array.from({ length: 23 }, (_, n) => ({ slug: `acme/${n}`, clone: `/${n}`, baseBranch: 'main' }));
  expect(prompts.briefing(issueWith({}, { siblings }), 'Go.')).toContain('acme/19, at /19 (base main)\n- and 3 more');
});

test('D5 hidden text in the issue or a comment reaches no prompt', () => {
  const body = `Shown.<!-- secret -->\r\n\r\n${prompts.COMMENT_MARKER}`;
  const issue = issueWith({ thread: [said(body)], unread: [said(body)] }, { body, title: 'Add\u{e0041}' });
  const prompt = prompts.briefing(issue, 'Go.');
  expect(prompt.match(/Shown\./g)).toHaveLength(3);
  expect(prompt).not.toMatch(/secret|<!--|\p{Cf}/u);
});

test('a follow-up repeats the issue only after an edit, and says where an inline comment points', () => {
  const inline: Message = { ...said('Why?'), surface: 'inline', place: { path: 'a.ts', line: 3, hunk: '+x' } };
  const prompt = prompts.news(issueWith({ unread: [inline] }), 'Go.');
  expect(prompt).toContain('@ann, on a.ts, line 3: Why?\n\n```text\n+x\n```');
  expect(prompt).not.toContain('Any file.');
  expect(prompts.news(issueWith({ edited: true }), 'Go.')).toContain('Any file.');
});
