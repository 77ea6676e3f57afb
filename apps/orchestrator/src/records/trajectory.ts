import type { RunStep } from '@org/agents';

const LARGEST_RECORD = 200_000;
const FROM_EXIT = [
  'stage',
  'agent_role',
  'session_id',
  'review_round',
  'retry_count',
  'duration_s',
  'exit_code',
  'timed_out',
  'outcome',
];
const USAGE = /^(\w+_tokens|models|turns|cost_usd|cost_source)$/;

type Fields = Readonly<Record<string, unknown>>;

/** One run's `agent_trajectory`, from its `agent_exit`, further fields and as many of its first steps as fit. */
export function trajectoryOf(exit: Fields, fields: Fields, steps: readonly RunStep[]): Fields {
  const record = {
    event: 'agent_trajectory',
    ...Object.fromEntries(FROM_EXIT.map((name) => [name, exit[name]])),
    backend: exit['agent'],
    run_usage: Object.fromEntries(Object.entries(exit).filter(([name]) => USAGE.test(name))),
    ...fields,
  };
  let room = LARGEST_RECORD - bytesOf({ ...record, steps: [], truncated: true });
  const overflow = steps.findIndex((step) => (room -= bytesOf(step) + 1) < 0);
  return overflow === -1 ? { ...record, steps } : { ...record, steps: steps.slice(0, overflow), truncated: true };
}

function bytesOf(value: object): number {
  return Buffer.byteLength(JSON.stringify(value));
}
