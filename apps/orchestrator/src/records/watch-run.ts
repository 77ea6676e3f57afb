import type { AgentExit, RawStep } from '@org/agents';
import type { RunStart, RunWatch } from '@org/engine';
import { timestamp, type Findings, type FinishedRun, type RunReader } from '@org/registry';
import { LiveFile, livePath, type LiveLine, type Log, type Redact } from '@org/telemetry';
import { jsonlWriter } from '@org/telemetry/jsonl';
import { attempter } from './attempts.ts';
import type { RecordPaths } from './paths.ts';
import { excerpt, RunSteps, safeName } from './run-steps.ts';
import { trajectoryOf } from './trajectory.ts';

const MOST_LISTED = 300;

export interface WatchOptions {
  readonly paths: RecordPaths;
  readonly readers: readonly RunReader[];
  readonly redact: Redact;
  readonly log: Log;
}

/** Follows one run into its live file, its trajectory and the plugins' readers. None of them can fail another. */
export function watchRun(run: RunStart, { paths, readers, redact, log }: WatchOptions): RunWatch {
  const { repo, issue, stage, role, backend, settings } = run;
  const attempt = attempter(log.about(`${repo}#${issue}`));
  const reader = backend.steps?.();
  const steps = new RunSteps(redact);
  const live = new LiveFile(livePath(paths.logDirectory, repo, issue));
  const show = (line: LiveLine): void => attempt('The live file was not written', () => live.add(line));
  const take = (found: () => readonly RawStep[] | undefined): void => {
    for (const step of attempt('A step was not read', found) ?? []) {
      const { kind, name, content } = steps.add(step);
      show({ ts: now(), kind, name, content });
    }
  };

  show({ ts: now(), kind: 'start', role, backend: backend.name, stage });
  return {
    event: (event) => take(() => reader?.event(event)),
    end(exit, record) {
      take(() => reader?.rest?.());
      take(() => closingSteps(exit, steps.hasSpoken));
      show({ ts: now(), kind: 'end', exit_code: exit.exitCode, outcome: record['outcome'] as string | undefined });

      const loaded = reader?.loaded?.();
      const offered = backend.skills?.(settings.variables, run.directory) ?? loaded?.skills.map((name) => ({ name }));
      const finished: FinishedRun = {
        backend: backend.name,
        steps: steps.all(),
        skills: (offered ?? []).slice(0, MOST_LISTED).map((one) => ({ ...one, name: safeName(one.name, redact) })),
        setting: (wanted) => settings.get(wanted),
      };
      const findings = merged(readers.map((read) => attempt("A plugin's run reader failed", () => read(finished))));

      const { trajectories: path } = paths;
      if (path === undefined) return findings;
      const fields = {
        ts: now(),
        repo,
        issue,
        user_input: excerpt(run.prompt, redact),
        tools: loaded?.tools.slice(0, MOST_LISTED).map((name) => safeName(name, redact)),
        skills_available: finished.skills.map(({ name }) => name),
        skills_triggered: findings.fields?.['skills_triggered'],
        turns: reader?.turns?.().slice(0, MOST_LISTED),
        output: excerpt(exit.message ?? exit.failure?.message ?? '', redact),
      };
      const write = jsonlWriter(path, redact, { isPrivate: true });
      attempt('The trajectory was not written', () => write(trajectoryOf(record, fields, finished.steps)));
      return findings;
    },
  };
}

function now(): string {
  return timestamp(Date.now());
}

/** How the run ended, where its steps do not show it. */
function closingSteps({ message, failure }: AgentExit, hasSpoken: boolean): RawStep[] {
  if (failure) return [{ kind: 'unsupported_item', name: 'failure', content: failure.message }];
  return message && !hasSpoken ? [{ kind: 'assistant_message', content: message }] : [];
}

function merged(all: readonly (Findings | undefined)[]): Findings {
  return {
    fields: Object.fromEntries(all.flatMap((one) => Object.entries(one?.fields ?? {}))),
    events: all.flatMap((one) => one?.events ?? []),
  };
}
