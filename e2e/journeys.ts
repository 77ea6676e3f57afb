import { oneRoundOfChanges, type Journey } from '@org/testing';
import { expect } from 'vitest';
import { cli } from './setup.ts';

/** Filed, reviewed, changed on request, verified, squashed, documented, pinged, merged and done. */
export const issueToDone: Journey = {
  cli,
  script: oneRoundOfChanges,
  settings: { VERIFY_COMMANDS: 'test -d work' },
  async play(world) {
    const issue = world.file();
    await world.settle();
    expect(issue.pings).toHaveLength(1);
    await issue.merge();
    await world.settle();
    expect(issue.labels).toEqual(['done']);
  },
};
