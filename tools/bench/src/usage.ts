import { readFileSync } from 'node:fs';

const MS_PER_TICK = 10;

export interface Usage {
  /** Of the process and of its children that have ended, such as git. */
  readonly cpuMs: number;
  readonly residentMb: number;
  readonly peakMb: number;
}

/** What a process has used so far, by Linux's own count. `file` is where `preload/usage.cjs` wrote. */
export function usageFrom(file: string): Usage {
  const told = JSON.parse(readFileSync(file, 'utf8')) as { pid: number; stat?: string; status?: string };
  const stat = told.stat ?? readFileSync(`/proc/${told.pid}/stat`, 'utf8');
  const status = told.status ?? readFileSync(`/proc/${told.pid}/status`, 'utf8');
  const times = stat.slice(stat.lastIndexOf(')')).split(' ').slice(12, 16);
  const megabytes = (field: string): number => Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]) / 1024;
  return {
    cpuMs: times.reduce((sum, ticks) => sum + Number(ticks), 0) * MS_PER_TICK,
    residentMb: megabytes('VmRSS'),
    peakMb: megabytes('VmHWM'),
  };
}
