import type { World } from '../world.ts';

/** The world that is being played. The stand-ins replace modules, so nothing can hand it to them. */
export const wiring = {} as { world: World };
