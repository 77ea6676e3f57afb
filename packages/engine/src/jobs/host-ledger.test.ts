import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { HostLedger } from './host-ledger.ts';

function ledgerAt(time: string) {
  const directory = mkdtempSync(join(tmpdir(), 'ledger-'));
  vi.useFakeTimers({ now: new Date(time) });
  onTestFinished(() => (vi.useRealTimers(), rmSync(directory, { recursive: true })));
  return new HostLedger(directory);
}

test('D15 the day’s spending starts again at midnight, UTC', () => {
  const ledger = ledgerAt('2030-05-01T23:59:00Z');
  ledger.spend(2);
  ledger.spend(3);
  expect(ledger.spentToday()).toBe(5);
  vi.advanceTimersByTime(60_000);
  ledger.spend(1);
  expect(ledger.spentToday()).toBe(1);
});

test('D14 a limit that names no time is looked at more and more rarely, and only a run begun since can end it', () => {
  const ledger = ledgerAt('2030-05-01T00:00:00Z');
  const earlier = Date.now() - 1;
  const minutes = Array.from({ length: 8 }, () => {
    const { until = 0 } = ledger.noteRun('claude', Date.now(), { class: 'usage_limit', message: '' }) ?? {};
    const waited = until - Date.now();
    vi.advanceTimersByTime(waited);
    return waited / 60_000;
  });
  expect(minutes).toEqual([15, 15, 30, 60, 120, 240, 360, 360]);

  ledger.noteRun('claude', earlier, 'answered');
  expect([ledger.pauseOf('claude')?.cause, ledger.pauseOf('codex')]).toEqual(['usage_limit', undefined]);
  ledger.noteRun('claude', Date.now(), 'answered');
  expect(ledger.pauseOf('claude')).toBeUndefined();
});
