import { expect, test } from 'vitest';
import { designer, planned } from './conversing.ts';
import { harmsOf, LONG } from './crashes.ts';
import { cli } from './setup.ts';

test('CONV-2 a fault at any write of a question does no harm', LONG, async () => {
  const harms = await harmsOf({
    cli,
    sparedSettles: 0,
    script: designer,
    async play(world) {
      const issue = world.file({ labels: ['question'] });
      await world.settle();
      issue.reply('Since when?');
      await world.settle();
      issue.edit({ state: 'closed' });
      await world.settle();
      expect([issue.labels, issue.runs.length]).toEqual([['done'], 2]);
    },
  });
  expect(harms).toEqual([]);
});

test('CONV-5 a fault at any write of a discussion does no harm', LONG, async () => {
  const harms = await harmsOf({
    cli,
    sparedSettles: 0,
    script: designer,
    async play(world) {
      const issue = world.file({ labels: ['discussion'] });
      await world.settle();
      issue.reply('Agreed.');
      await world.settle();
      await issue.merge();
      await world.settle();
      expect([issue.labels, issue.runs.length]).toEqual([['done'], 2]);
    },
  });
  expect(harms).toEqual([]);
});

test('CONV-8 a fault at any write on the way from a plan to the work does no harm', LONG, async () => {
  const harms = await harmsOf({
    cli,
    sparedSettles: 1,
    script: (call) => (call.role === 'reviewer' ? 'No verdict yet.' : designer(call)),
    async play(world) {
      const issue = await planned(world);
      issue.relabel('workflow:implementing');
      await world.settle();
      expect([issue.labels, issue.pull.title]).toEqual([['workflow:validating'], 'feat: add the work file']);
    },
  });
  expect(harms).toEqual([]);
});
