import type { World } from '../world.ts';

/** What the faults of a scenario can make the daemon complain of. */
const EXPECTED =
  /cannot be reached|answered 502|answered 404 to GET|no route|had no answer|rate limit|is paused until|Withdrew comment|could not be deleted|protected branch/;

/** The engine outlives an exception, and so would hide one from the other properties. */
export function noBugShows(world: World): void {
  world.on('write', ({ detail }) => detail.includes('adopted_at') && world.fail('bug', 'Our own state was adopted.'));
  world.on('log', ({ level, text }) => {
    if ((level === 'warn' || level === 'error') && !EXPECTED.test(text)) world.fail('bug', text);
  });
}
