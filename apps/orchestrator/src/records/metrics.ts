import type { EventRecord } from '@org/registry';
import type { Card, Health } from '@org/telemetry';
import { endingOf } from '@org/telemetry/endings';
import type { Labels, Series } from '@org/telemetry/prometheus';

const COUNTERS = {
  polls: 'Polls, by whether they worked.',
  passes: 'Passes over an issue, by whether they worked.',
  agent_runs: 'Agent runs that have ended, by how.',
  agent_seconds: 'The time that those runs took.',
  agent_tokens: 'The tokens that they used.',
  agent_cost_usd: 'The dollars that their CLIs reported.',
  agent_unpriced_runs: 'Those of them that reported no cost.',
  parks: 'Parks, by reason.',
} as const;

type Counter = keyof typeof COUNTERS;

const TOKEN_KINDS = ['input', 'output', 'cache_read', 'cache_write'];

/** Counts in plain maps, so that a daemon which nobody scrapes never loads the Prometheus client. */
export class Metrics {
  readonly #counts = new Map<string, { counter: Counter; labels: Labels; value: number }>();

  polled(repo: string, worked: boolean): void {
    this.#add('polls', { repo, result: 'ok' }, Number(worked));
    this.#add('polls', { repo, result: 'error' }, Number(!worked));
  }

  count(record: EventRecord): void {
    const { event, repo } = record;
    if (event === 'stage_evaluation') this.#add('passes', { repo, result: String(record['result']) }, 1);
    if (event === 'park_awaiting_human') this.#add('parks', { repo, reason: String(record['reason']) }, 1);
    if (event !== 'agent_exit') return;
    const run = { repo, backend: String(record['agent']), role: String(record['agent_role']) };
    this.#add('agent_runs', { ...run, result: endingOf(record) }, 1);
    this.#add('agent_seconds', run, record['duration_s']);
    this.#add('agent_cost_usd', run, record['cost_usd']);
    this.#add('agent_unpriced_runs', run, Number(record['cost_usd'] === undefined));
    for (const kind of TOKEN_KINDS) this.#add('agent_tokens', { ...run, kind }, record[`${kind}_tokens`]);
  }

  async text(cards: readonly Card[], health: Health): Promise<string> {
    const counters = Object.entries(COUNTERS).map(([name, help]): Series => {
      const counts = [...this.#counts.values()].filter(({ counter }) => counter === name);
      return { name: `orchestrator_${name}_total`, help, samples: counts.map(({ labels, value }) => [labels, value]) };
    });
    const { exposition } = await import('@org/telemetry/prometheus');
    return exposition([...gauges(cards, health), ...counters]);
  }

  #add(counter: Counter, labels: Labels, amount: unknown): void {
    const key = JSON.stringify([counter, labels]);
    const added = typeof amount === 'number' && amount > 0 ? amount : 0;
    this.#counts.set(key, { counter, labels, value: (this.#counts.get(key)?.value ?? 0) + added });
  }
}

function gauges(cards: readonly Card[], { started, repositories }: Health): Series[] {
  const served = cards.filter((card) => repositories.some(({ repo }) => repo === card.repo));
  return [
    {
      name: 'orchestrator_issues',
      help: 'Issues, by stage and status.',
      samples: served.map(({ repo, stage, status }) => [{ repo, stage, status }, 1]),
    },
    {
      name: 'orchestrator_repository_up',
      help: "1 unless the repository's last poll failed.",
      samples: repositories.map(({ repo, problem }) => [{ repo }, Number(problem === undefined)]),
    },
    {
      name: 'orchestrator_last_poll_timestamp_seconds',
      help: 'When it was last polled.',
      samples: repositories.map(({ repo, last_poll: at }) => [{ repo }, at ? Date.parse(at) / 1000 : 0]),
    },
    {
      name: 'process_start_time_seconds',
      help: 'When the daemon started.',
      samples: [[{}, Date.parse(started) / 1000]],
    },
    { name: 'process_resident_memory_bytes', help: 'Its resident memory.', samples: [[{}, process.memoryUsage.rss()]] },
  ];
}
