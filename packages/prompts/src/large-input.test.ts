import { expect, test } from 'vitest';
import { commandsIn, quote, readDeveloperReply, readReviewerReply, visible } from './index.ts';

const megabyteOf = (unit: string) => unit.repeat(2 ** 20 / unit.length);

// Quadratic work on any of these takes many minutes, so it fails by the runner's timeout.
test.each([
  ['nested lists', `${megabyteOf('- ')}x`],
  ['open links', megabyteOf('[a](')],
  ['a padded heading', `# a${megabyteOf(' ')}b`],
  ['blank lines', megabyteOf(`${' '.repeat(31)}\n`)],
  ['open comments', `a${megabyteOf(' <!-- @')}`],
  ['open tags', `a${megabyteOf(' <a b="c d')}`],
  ['open titles', megabyteOf('![a](b (')],
  ['a padded link', `[a](${megabyteOf(' ')}b`],
])('the parsers get through 1 MB of %s', (_, filler) => {
  const steps = `COMMAND: a\nEXIT: 0\nx\n\n${filler}\nx\n\nVERIFICATION: END`;
  expect(readReviewerReply(`VERIFICATION: RUN ${'a'.repeat(40)}\n${steps}\nVERDICT: APPROVED`)).toMatchObject({
    verdict: 'approved',
    declaration: { kind: 'run' },
  });
  expect(readDeveloperReply(`REPORT: READY\nx\n\n${filler}\n\nREPORT: END`).kind).toBe('report');
  expect(commandsIn(`${filler}\n\n/orchestrator continue`).last?.word).toBe('continue');
  expect(quote(`${filler}\n\n@all`).slice(-5)).toBe('@\u200ball');
  expect(visible(`${filler}\n\nend\u200b`).slice(-3)).toBe('end');
});
