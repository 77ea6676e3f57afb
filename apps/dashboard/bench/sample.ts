import { closeSync, openSync, writeSync } from 'node:fs';
import { timestamp } from '@org/registry';

const REPOS = ['acme/shop', 'acme/api', 'acme/mobile'];
const SKILLS = ['database-migrations', 'release-notes', 'ui-components', 'write-tests'];
const PARKS = ['agent_question', 'agent_question', 'review_cap', 'ci_failed', 'agent_timeout'];
const DAY_MS = 86_400_000;

export interface Sample {
  readonly records: number;
  /** Up to now. */
  readonly days: number;
  /** Leaves out all but `agent_exit`, which is the longest record by far. */
  readonly onlyRuns?: boolean;
}

/** Writes made-up analytics of whole issues, as the daemon would, and ends in a torn line. Gives the true spend. */
export function writeSample(path: string, { records, days, onlyRuns }: Sample): number {
  let seed = 1;
  const random = (): number => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const start = Date.now() - days * DAY_MS;
  const fd = openSync(path, 'w');
  let [written, spend] = [0, 0];
  for (let issue = 1; written < records; issue++) {
    const repo = REPOS[Math.floor(random() ** 2 * REPOS.length)];
    const story = [...storyOf(issue, random)].filter(({ event }) => !onlyRuns || event === 'agent_exit');
    const lines = story.slice(0, records - written).map((record) => {
      const ts = timestamp(start + (written++ / records) * days * DAY_MS);
      spend += Number(record['cost_usd'] ?? 0);
      return `${JSON.stringify({ ...record, issue, repo, ts })}\n`;
    });
    writeSync(fd, lines.join(''));
  }
  writeSync(fd, '{"agent_role":"developer","backend":"cla');
  closeSync(fd);
  return spend;
}

function* storyOf(issue: number, random: () => number): Generator<Record<string, unknown>> {
  let round = 0;
  function* stage(name: string, role?: string, size = 1): Generator<Record<string, unknown>> {
    yield { event: 'stage_enter', stage: name };
    for (let pass = 0; pass < 3; pass++) {
      yield { duration_s: Math.round(random() * 90) / 1000, event: 'stage_evaluation', result: 'ok', stage: name };
    }
    if (!role) return;
    for (const phase of ['reserved', 'started']) {
      yield {
        agent_role: role,
        allowance: 50,
        configured: 50,
        event: 'agent_run_budget',
        phase,
        remaining: 46,
        stage: name,
        used: 4,
      };
    }
    const [work, luck] = [size * (0.3 + random() ** 3 * 3), random()];
    const backend = role === 'reviewer' ? 'codex' : 'claude';
    yield {
      agent_role: role,
      agent_spec: backend,
      backend,
      cache_read_tokens: Math.round(work * 410_000),
      cache_write_tokens: Math.round(work * 52_000),
      cached_tokens: 0,
      cost_source: luck < 0.01 ? 'no-usage' : 'reported',
      cost_usd: luck < 0.01 ? undefined : Math.round(work * 740_000) / 1e6,
      duration_s: Math.round(work * 190_000) / 1000,
      event: 'agent_exit',
      exit_code: luck < 0.04 ? 1 : 0,
      input_tokens: Math.round(work * 31_000),
      models: [`${backend}-model`],
      outcome: luck < 0.01 ? 'timeout' : luck < 0.04 ? 'failed' : 'answered',
      output_tokens: Math.round(work * 14_000),
      retry_count: 0,
      review_round: round,
      session_id: `${String(issue).padStart(8, '0')}-${role}-4c1e-9d52-7f3a6b0c`,
      skills_available: SKILLS,
      skills_triggered: SKILLS.filter((_, place) => random() < 0.03 + place * 0.08),
      stage: name,
      timed_out: luck < 0.01,
      turns: Math.ceil(work * 20),
    };
    if (luck < 0.05) yield { event: 'park_awaiting_human', reason: PARKS[Math.floor(luck * 100)], stage: name };
  }
  yield* stage('decomposing', 'decomposer', 0.2);
  yield* stage('implementing', 'developer', 1.6);
  yield* stage('validating', 'reviewer', 0.5);
  while (random() < 0.4) {
    round++;
    yield* stage('fixing', 'developer', 0.7);
    yield* stage('validating', 'reviewer', 0.4);
  }
  yield* stage('documenting', 'developer', 0.25);
  yield* stage('in_review');
  yield* stage(random() < 0.9 ? 'done' : 'rejected');
}
