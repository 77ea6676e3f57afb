import { LocalScheduler, type Limits, type Pass, type Scheduler } from '@org/scheduler';
import type { Host } from '../host.ts';

/** The scheduler that the settings ask for. */
export async function schedulerFor(_host: Host, limits: Limits, _once: boolean): Promise<(pass: Pass) => Scheduler> {
  return (pass) => new LocalScheduler(pass, limits);
}
