import { join } from 'node:path';
import { World } from 'orchestrator/testing';
import { expect, onTestFinished, test } from 'vitest';

test('a copyleft licence waits for a person', { timeout: 60_000 }, async () => {
  const world = await World.create({
    settings: { ORCHESTRATOR_PLUGINS: join(import.meta.dirname, 'plugin.ts') },
    script({ stage, prompt }) {
      if (stage !== 'licence_check') return undefined;
      return prompt.includes('We may use it.') ? 'OK' : 'readline is under the GPL.';
    },
  });
  onTestFinished(() => world.close());

  const issue = world.file();
  await world.settle();
  expect(issue.labels).toEqual(['workflow:licence_check']);
  expect(issue.posts.at(-1)).toContain('readline is under the GPL.');

  issue.reply('We may use it.');
  await world.settle();
  expect(issue.labels).toEqual(['in_review']);
});
