import { describe, expect, test } from 'vitest';
import { commandsIn, readDecomposerReply, readDeveloperReply, readNoChange, readReviewerReply } from './index.ts';

const SHA = 'a'.repeat(40);
const HASH = 'b'.repeat(64);
const VERIFIED = `REPORT: VERIFIED http://localhost/acme/app/pull/1 sha256:${HASH}`;
const report = (text = 'Done.') => `REPORT: READY\n${text}\nREPORT: END`;
const run = (steps: string) => `VERIFICATION: RUN ${SHA}\n${steps}\nVERIFICATION: END`;
const manifest = (json: string) => `\`\`\`orchestrator-manifest\n${json}\n\`\`\``;

describe.each(['\n', '\r\n'])('with lines that end in %j', (ending) => {
  const typed = (text: string) => text.replaceAll('\n', ending);

  test.each([
    ['Fine.\nVERDICT: APPROVED\n', 'approved'],
    ['  verdict: changes_requested  \nThanks.', 'changes_requested'],
    ['**VERDICT: APPROVED**.', 'approved'],
    ['***VERDICT: APPROVED***', 'approved'],
    ['**VERDICT:** APPROVED!', 'approved'],
    ['__Verdict__: __CHANGES_REQUESTED__', 'changes_requested'],
    ['## Verdict: **APPROVED**', 'approved'],
    ['VERDICT: APPROVED\nVERDICT: APPROVED', 'approved'],
    ['```\nVERDICT: APPROVED\n```\nVERDICT: CHANGES_REQUESTED', 'changes_requested'],
    [`<!-- ${'-'.repeat(99)} -->\n~~~\nVERDICT: APPROVED\n~~~`, undefined],
    ['VERDICT: APPROVED\nVERDICT: CHANGES_REQUESTED', undefined],
    ['I cannot say VERDICT: APPROVED', undefined],
    ['VERDICT: APPROVED if the tests pass', undefined],
    ['VERDICT: APPROVED?', undefined],
    ['`VERDICT: APPROVED`', undefined],
    ['> VERDICT: APPROVED', undefined],
    ['It prints\n    VERDICT: APPROVED', undefined],
    ['````\n```\nVERDICT: APPROVED\n```\n````', undefined],
    ['1. See\n   ```\n   VERDICT: APPROVED\n   ```', undefined],
    ['```\nVERDICT: APPROVED', undefined],
  ])('D6 the verdict of %j is %s', (message, verdict) => {
    expect(readReviewerReply(typed(message)).verdict).toBe(verdict);
  });

  test.each([
    [`All done.\n\n${report('\n  - one\n  - two\n')}\n\n`, { kind: 'report', text: '  - one\n  - two' }],
    ['**REPORT: READY**\nDone.\n**REPORT: END**', { kind: 'report', text: 'Done.' }],
    [report('```\nREPORT: END\n```'), { kind: 'report', text: '```\nREPORT: END\n```' }],
    [VERIFIED, { kind: 'verified', url: 'http://localhost/acme/app/pull/1', content: HASH }],
    ['Which database?', { kind: 'prose' }],
    ['> REPORT: READY\n> Done.\n> REPORT: END', { kind: 'prose' }],
  ])('REP-1 reads %j', (message, reply) => {
    expect(readDeveloperReply(typed(message))).toEqual(reply);
  });

  test.each([
    `\`\`\`\n${report()}\n\`\`\``,
    `${report()}\n${report()}`,
    `${report()}\nAnything else?`,
    `ACK: nothing to do\n${report()}`,
    `${VERIFIED}\n${report()}`,
    `${VERIFIED}\nThanks.`,
    VERIFIED.slice(0, -1),
    report(' '),
    'REPORT: READY\nDone.',
    'REPORT: END\nDone.\nREPORT: READY',
  ])('REP-1 %j is malformed', (message) => {
    expect(readDeveloperReply(typed(message)).kind).toBe('malformed');
  });

  test.each([
    ['ACK: first\nack: It is **done**.', 'It is **done**.'],
    ['**ACK:** covered', 'covered'],
    ['**ACK: covered**', 'covered'],
    ['ACK:', undefined],
    ['> ACK: covered', undefined],
    ['HACK: covered', undefined],
  ])('D6 %j acknowledges with %j', (message, reason) => {
    expect(readDeveloperReply(typed(message))).toEqual(reason ? { kind: 'ack', reason } : { kind: 'prose' });
  });

  test.each([
    ['Internal only.\n\n**docs: no_change**.\n', { reason: 'Internal only.' }],
    ['DOCS: NO_CHANGE\nOr should I?', undefined],
    ['```\nDOCS: NO_CHANGE', undefined],
    ['', undefined],
  ])('D6 the docs reply %j is %j', (message, reply) => {
    expect(readNoChange(typed(message))).toEqual(reply);
  });

  test('findings lose the verdict and the declaration, and keep the failed checks', () => {
    const declared = run('COMMAND: ls *\nEXIT: 0\nfine\n\n**COMMAND:** npm test\n**EXIT:** 1\n  1 failed');
    const commands = [
      { command: 'ls *', exit_status: 0, output: 'fine' },
      { command: 'npm test', exit_status: 1, output: '  1 failed' },
    ];
    expect(readReviewerReply(typed(`1. Fix it.\n\n${declared}\n\nVERDICT: CHANGES_REQUESTED`))).toEqual({
      verdict: 'changes_requested',
      declaration: { kind: 'run', sha: SHA, commands },
      findings: '1. Fix it.\n\n`npm test` failed with exit status 1.\n\n```text\n  1 failed\n```',
    });
  });

  test('reads a reuse of evidence', () => {
    const { declaration } = readReviewerReply(typed(`VERIFICATION: REUSED sha256:${HASH}\nVERDICT: APPROVED`));
    expect(declaration).toEqual({ kind: 'reused', content: HASH });
  });

  test.each([
    'No declaration.',
    run(''),
    run('COMMAND: a'),
    run('COMMAND:\nEXIT: 0'),
    run('COMMAND: a\nEXIT: 00'),
    run('COMMAND: a\nEXIT: 256'),
    run('COMMAND: a\nEXIT: 0\nEXIT: 1'),
    run('COMMAND: a\nEXIT: 0\nVERDICT: APPROVED'),
    run('COMMAND: `a`\nEXIT: 0'),
    run('COMMAND: a\nEXIT: 0\n```\nok\n```'),
    run('COMMAND: a\nEXIT: 0\nsaw <!--orchestrator-comment-->'),
    `${run('COMMAND: a\nEXIT: 0')}\nVERIFICATION: REUSED sha256:${HASH}`,
    `~~~\n${run('COMMAND: a\nEXIT: 0')}\n~~~`,
  ])('%j declares nothing usable', (message) => {
    expect(readReviewerReply(typed(message)).declaration.kind).toBe('unusable');
  });

  test.each([
    [
      `Small.\n${manifest('{"decision": "single",\n"notes": "n", "rationale": 7, "affected_files": "a"}')}\n`,
      { kind: 'manifest', manifest: { notes: 'n', rationale: '', affected_files: [] } },
    ],
    ['Which one?\n```json\n{}\n```', { kind: 'question' }],
    [`${manifest('{"decision": "single"}')}\nOK?`, { kind: 'invalid' }],
    [`${manifest('{"decision": "single"}')}\n${manifest('{"decision": "single"}')}`, { kind: 'invalid' }],
    ...['{', 'null', '[]', '{"decision": "maybe"}'].map((json): [string, object] => [
      manifest(json),
      { kind: 'invalid' },
    ]),
  ])('reads the decomposer reply %j', (message, reply) => {
    expect(readDecomposerReply(typed(message))).toMatchObject(reply);
  });

  test.each([
    ['/orchestrator continue  \n\n', 'continue:', true],
    ['/Orchestrator\tCONTINUE', 'continue:', true],
    ['**/orchestrator continue**', 'continue:', true],
    ['/orchestrator continue.', 'continue:', true],
    ['> Reply with\n> ```\n> /orchestrator add-agent-runs 5\n> ```\n/orchestrator continue', 'continue:', true],
    ['/orchestrator add-agent-runs 1\n/orchestrator  add-agent-runs  2', 'add-agent-runs:2', true],
    ['Use Postgres.\n/orchestrator continue', 'continue:', false],
    ['/orchestrator continue with Postgres', 'continue:with Postgres', false],
    ['> /orchestrator continue', undefined, false],
    ['```\n/orchestrator continue\n```', undefined, false],
    ['Should I say /orchestrator continue', undefined, false],
    ['/orchestrators continue', undefined, false],
  ])('the comment %j commands %j', (body, command, isBare) => {
    const { last, bare } = commandsIn(typed(body));
    expect([last && `${last.word}:${last.argument}`, bare]).toEqual([command, isBare]);
  });
});
