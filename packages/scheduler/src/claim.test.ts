import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { tryClaim } from './claim.ts';

const directory = mkdtempSync(join(tmpdir(), 'claims-'));
afterAll(() => rmSync(directory, { recursive: true }));

/** A process that claims each name it is sent, and never lets go. */
async function claimant() {
  const source = `
    import { tryClaim } from ${JSON.stringify(new URL('claim.ts', import.meta.url))};
    process.on('message', (name) => process.send(tryClaim(${JSON.stringify(directory)}, name) !== undefined));
    process.send('ready');`;
  const child = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '--eval', source], {
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  });
  const exited = once(child, 'exit');
  const kill = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  onTestFinished(kill);
  await once(child, 'message');
  const claim = async (name: string) => {
    child.send(name);
    return (await once(child, 'message'))[0] as boolean;
  };
  return { claim, kill };
}

test('TICK-7 of racing processes exactly one gets a claim, also over what a SIGKILLed holder left', async () => {
  const [holder, ...racers] = await Promise.all([claimant(), claimant(), claimant(), claimant()]);
  const names = Array.from({ length: 40 }, (_, index) => `issue-${index}`);
  for (const name of names.slice(20)) expect(await holder.claim(name)).toBe(true);
  expect(tryClaim(directory, 'issue-20')).toBeUndefined();
  await holder.kill();
  expect(existsSync(join(directory, 'issue-20.claimed'))).toBe(true);

  for (const name of names) {
    const answers = await Promise.all(racers.map((racer) => racer.claim(name)));
    expect(answers.filter(Boolean)).toHaveLength(1);
  }
});

test('TICK-7 a claim excludes its own process too, and is visible while it is held', () => {
  const marker = join(directory, 'own.claimed');
  const first = tryClaim(directory, 'own');
  expect(tryClaim(directory, 'own')).toBeUndefined();
  expect(existsSync(marker)).toBe(true);
  first?.release();
  expect(existsSync(marker)).toBe(false);

  const second = tryClaim(directory, 'own');
  first?.release();
  expect(tryClaim(directory, 'own')).toBeUndefined();
  second?.release();
});

test('a claim whose marker cannot be written is not left held', () => {
  const marker = join(directory, 'blocked.claimed');
  mkdirSync(marker);
  expect(() => tryClaim(directory, 'blocked')).toThrow('EEXIST');
  rmdirSync(marker);
  const claim = tryClaim(directory, 'blocked');
  expect(claim).toBeDefined();
  claim?.release();
});
