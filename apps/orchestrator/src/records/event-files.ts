import type { EventRecord, Sink } from '@org/registry';
import { jsonlWriter, type Redact } from '@org/telemetry';

const ANALYTICS_EVENTS =
  /^(stage_enter|stage_evaluation|agent_exit|park_awaiting_human|agent_run_budget|terminal_artifact_cleanup|late_\w+)$/;
const NOT_AUDITED = /^(stage_evaluation|terminal_artifact_cleanup)$/;

export function auditSink(path: string, redact: Redact): Sink {
  const write = jsonlWriter(path, redact);
  return (record) => (NOT_AUDITED.test(record.event) ? undefined : write(record));
}

export function analyticsSink(path: string, redact: Redact): Sink {
  const write = jsonlWriter(path, redact);
  return ({ agent, ...record }: EventRecord) =>
    ANALYTICS_EVENTS.test(record.event) ? write({ ...record, backend: agent }) : undefined;
}
