import { expect, test } from 'vitest';
import { readDecomposerReply } from './index.ts';

const child = (fields: object = {}) => ({ title: 'A part', body: 'Add it.', ...fields });
const after = (...indexes: unknown[]) => child({ depends_on: indexes });
const block = (fields: object) =>
  `\`\`\`orchestrator-manifest\n${JSON.stringify({ decision: 'split', ...fields }, undefined, 2)}\n\`\`\``;

test('a split needs only its children, whose text is trimmed', () => {
  expect(readDecomposerReply(block({ children: [child({ title: ' A part ' }), child({ depends_on: null })] }))).toEqual(
    {
      kind: 'manifest',
      manifest: { decision: 'split', rationale: '', umbrella: false, children: [after(), after()] },
    },
  );
});

test.for([
  { shape: 'a diamond', children: [after(), after(0), after(0), after(1, 2)] },
  { shape: 'a chain of ten, last first', children: [...Array.from({ length: 9 }, (_, at) => after(at + 1)), after()] },
  { shape: 'a body with a code block', children: [child({ body: 'Run:\n```\nmake\n```' })] },
])('$shape is accepted, also with Windows line ends', ({ children }) => {
  const message = `Too large.\n\n${block({ umbrella: true, children })}\n`;
  for (const typed of [message, message.replaceAll('\n', '\r\n')])
    expect(readDecomposerReply(typed)).toMatchObject({ manifest: { umbrella: true, children } });
});

test.for<[string, object, string]>([
  ['no children', {}, '`children`'],
  ['an empty list', { children: [] }, '1 to 10'],
  ['eleven children', { children: Array.from({ length: 11 }, () => child()) }, '1 to 10'],
  ['a blank title', { children: [child({ title: ' ' })] }, 'title is empty'],
  ['no body', { children: [{ title: 'A part' }] }, '`children.0.body`'],
  ['a child that waits for itself', { children: [after(0)] }, 'depends on itself'],
  ['a cycle', { children: [after(), after(2), after(1)] }, 'cycle'],
  ['an index past the end', { children: [after(), after(2)] }, 'no sibling'],
  ['a negative index', { children: [after(), after(-1)] }, '`children.1.depends_on.0`'],
  ['a fractional index', { children: [after(), after(0.5)] }, '`children.1.depends_on.0`'],
  ['a title for an index', { children: [after(), after('A part')] }, 'holds no indexes'],
  ['an index in no list', { children: [after(), child({ depends_on: 0 })] }, 'is no list'],
  ['a word for `umbrella`', { umbrella: 'yes', children: [child()] }, '`umbrella`'],
])('a split with %s is refused, with the reason', ([, fields, problem]) => {
  expect(readDecomposerReply(block(fields))).toEqual({ kind: 'invalid', problem: expect.stringContaining(problem) });
});

test('D18 ACK counts only where there is no manifest', () => {
  expect(readDecomposerReply('ACK: They still fit.')).toEqual({ kind: 'ack', reason: 'They still fit.' });
  expect(readDecomposerReply(`ACK: Mostly.\n\n${block({ children: [child()] })}`).kind).toBe('manifest');
});
