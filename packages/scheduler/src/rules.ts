// What both schedulers go by. It imports nothing of Node's, since it also runs inside a Temporal workflow.
export { pauseAfter, type Pause } from './pause.ts';
export { nameOf } from './scheduler.ts';
export type * from './scheduler.ts';
export { Slots, type Limits, type SlotBook } from './slots.ts';
