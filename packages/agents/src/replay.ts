import { existsSync, readdirSync, readFileSync } from 'node:fs';
import type { Backend, Ending, RunState, Transcript } from './backend.ts';
import { Reading } from './reading.ts';
import type { RawStep } from './steps.ts';

/** What a CLI printed, and how it ended. It exits 0 unless this says otherwise. */
export interface Capture extends Partial<Ending> {
  readonly events: readonly unknown[];
  readonly resumeId?: string;
}

/** For the tests of a backend: reads a capture as `runAgent` reads a run. `states` has one entry for each event. */
export function replay(
  backend: Backend,
  capture: Capture,
): { transcript: Transcript; states: (RunState | undefined)[] } {
  const { events, resumeId, exitCode = 0, stoppedBy, stderr = '' } = capture;
  const reading = new Reading(backend, resumeId);
  const states = events.map((event) => reading.stdout(JSON.stringify(event)));
  for (const line of stderr.split('\n')) reading.stderr(line);
  return { transcript: reading.finish({ exitCode, stoppedBy, stderr }), states };
}

/** The steps that a backend finds in a run's events. */
export function replaySteps(backend: Backend, events: readonly unknown[]): RawStep[] {
  const reader = backend.steps?.();
  return [...events.flatMap((event) => reader?.event(event) ?? []), ...(reader?.rest?.() ?? [])];
}

/** Loads `<name>.stdout.jsonl` and `<name>.stderr.txt`. A stream that was empty has no file. */
export function loadCapture(directory: URL, name: string): Capture {
  const read = (suffix: string): string => {
    const file = new URL(`${name}.${suffix}`, directory);
    return existsSync(file) ? readFileSync(file, 'utf8') : '';
  };
  const lines = read('stdout.jsonl').split('\n').filter(Boolean);
  return { events: lines.map((line): unknown => JSON.parse(line)), stderr: read('stderr.txt') };
}

export function captureNames(directory: URL): Set<string> {
  return new Set(readdirSync(directory).flatMap((file) => /^(.+)\.std(?:out|err)\./.exec(file)?.[1] ?? []));
}
