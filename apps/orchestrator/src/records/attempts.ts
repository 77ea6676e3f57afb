import { messageOf, type Log } from '@org/telemetry';

export type Attempt = <T>(complaint: string, work: () => T) => T | undefined;

/** For work whose failure must stop nothing else. Each complaint is logged once, however often it fails. */
export function attempter(log: Log): Attempt {
  const made = new Set<string>();
  return (complaint, work) => {
    try {
      return work();
    } catch (error) {
      if (!made.has(complaint)) complain(log, complaint, error);
      made.add(complaint);
      return undefined;
    }
  };
}

export function complain(log: Log, complaint: string, error: unknown): void {
  log.channel('events').warn(`${complaint}: ${messageOf(error)}`);
}
