import { expect, onTestFinished, test, vi } from 'vitest';
import type { Repository } from '../repository.ts';
import { bootstrapLabels } from './bootstrap-labels.ts';

test('LBL-8 past six new repositories of one account, each gets its labels ten minutes after the one before', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const client = {};
  const registry = { labels: () => [{ name: 'done' }] };
  // The first needs nothing, and so takes no turn.
  const labels = [['done'], ...Array.from({ length: 8 }, (): string[] => [])];
  for (const own of labels) {
    const github = { client, labels: async () => own, createLabel: async ({ name = '' }) => own.push(name) };
    await bootstrapLabels({ github, registry, paced: true } as unknown as Repository, own);
  }

  const made = [labels.flat().length];
  for (const minutes of [9, 1, 10]) {
    await vi.advanceTimersByTimeAsync(minutes * 60_000);
    made.push(labels.flat().length);
  }
  expect(made).toEqual([7, 7, 8, 9]);
});
