import type { Sink } from '@org/registry';
import type { Redact } from '@org/telemetry';
import { jsonlWriter } from '@org/telemetry/jsonl';

const ANALYTICS_ONLY = /^(stage_evaluation|terminal_artifact_cleanup|repo_skill_catalog)$/;
const IN_BOTH = /^(stage_enter|agent_exit|park_awaiting_human|agent_run_budget|late_\w+)$/;

export function auditSink(path: string, redact: Redact): Sink {
  const write = jsonlWriter(path, redact);
  return (record) => (ANALYTICS_ONLY.test(record.event) ? undefined : write(record));
}

export function analyticsSink(path: string, redact: Redact): Sink {
  const write = jsonlWriter(path, redact);
  return ({ agent, ...record }) =>
    ANALYTICS_ONLY.test(record.event) || IN_BOTH.test(record.event) ? write({ ...record, backend: agent }) : undefined;
}
