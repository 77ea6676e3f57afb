import { BOT, crashTest, FAULTS } from '@org/testing';
import { expect, test } from 'vitest';
import { issueToDone } from './journeys.ts';
import { cli } from './setup.ts';

test.for(FAULTS)(
  'PIN-5 EV-2 GIT-5 GIT-11 REP-2 no harm comes of "%s" at any write from filing to done',
  { timeout: 1_200_000 },
  async (fault) => {
    const { harms, runs, writes } = await crashTest(issueToDone, { faults: [fault] });
    expect(harms).toEqual([]);
    expect(runs).toBe(writes.length);
    expect(writes.filter((write) => write.includes('git-receive-pack'))).toHaveLength(5);
  },
);

test('the crash harness finds the harm in a client that repeats a write blindly', async () => {
  const { harms } = await crashTest(
    {
      cli,
      async play(world) {
        const url = `${world.forge.apiUrl}/repos/acme/app/issues/${world.file().number}/comments`;
        const post = () =>
          fetch(url, { method: 'POST', headers: { authorization: `token ${world.token}` }, body: '{"body":"Hello"}' });
        await post().catch(post);
      },
    },
    { faults: ['killed before', 'response lost'] },
  );
  expect(harms).toMatchObject([{ fault: 'response lost', differences: [`extra: #1 ${BOT}: Hello`] }]);
});
