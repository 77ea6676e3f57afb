import { timestamp, type SinkContext, type WorkflowEvent } from '@org/registry';
import { messageOf } from '@org/telemetry';
import type { Observer } from './observer.ts';
import type { Repository, RepositorySetup } from '../repository.ts';
import type { EngineState } from '../state.ts';

/** Hands an event to every sink. A sink that fails is logged, and changes nothing else. */
export function emit(repo: Repository, issue: number, event: WorkflowEvent, title?: string): void {
  const context: SinkContext = {
    setting: (wanted) => repo.settings.get(wanted),
    title: title && repo.redact(title),
    url: issue ? `${repo.webUrl}/issues/${issue}` : repo.webUrl,
  };
  const record = { ...event, ts: timestamp(Date.now()), repo: repo.slug, issue };
  for (const sink of repo.registry.sinks) {
    const deliver = async (): Promise<void> => sink(record, context);
    const delivery = deliver()
      .catch((error: unknown) => {
        repo.log.channel('events').warn(`The event ${event.event} was not recorded: ${messageOf(error)}`);
      })
      .finally(() => repo.deliveries.delete(delivery));
    repo.deliveries.add(delivery);
  }
}

const WITH_ROUNDS = /^(park_awaiting_human|pr_\w+|merge_attempt|conflict_round|base_rebased)$/;

/** The counters that some events carry, so that no stage has to remember them. */
export function roundsFor({ event }: WorkflowEvent, state: EngineState): Record<string, unknown> {
  const { review_round = 0, retry_count = 0, conflict_round } = state;
  return WITH_ROUNDS.test(event) ? { review_round, retry_count, conflict_round } : {};
}

export function observe<T>(repo: RepositorySetup, tell: (observer: Observer) => T): T | undefined {
  try {
    return tell(repo.observer);
  } catch (error) {
    repo.log.channel('events').warn(`Something was not recorded: ${messageOf(error)}`);
    return undefined;
  }
}
