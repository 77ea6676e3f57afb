import type { Tokens } from '@org/agents';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { obstacleFor, runIsolated, SCENARIO_TIMEOUT_MS } from './isolation.ts';
import type { Observed } from './journey-scenario.ts';
import type { ModelRun } from './model-server.ts';

const SPECS = {
  claude: 'claude --model claude-opus-5-6',
  codex: 'codex',
  gemini: 'gemini --model gemini-2.5-flash',
  opencode: 'opencode --model anthropic/claude-sonnet-4-5',
};

const MODELS: Record<string, string[]> = { claude: ['claude-opus-5-6'], gemini: ['gemini-2.5-flash'] };

const KEYS = {
  claude: 'ANTHROPIC_API_KEY',
  codex: 'OPENAI_API_KEY',
  gemini: 'GEMINI_API_KEY',
  opencode: 'OPENCODE_PROVIDER_KEY',
};

/** The pinned CLIs' own prices for those models, in dollars per million tokens. The others report no cost. */
const PRICES: Record<string, Omit<Tokens, 'cached'>> = {
  claude: { input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5 },
  opencode: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 },
};

const CHARGED = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;

const costOf = ({ backend, tokens }: ModelRun) =>
  sum(CHARGED.map((kind) => tokens[kind] * (PRICES[backend]?.[kind] ?? 0))) / 1e6;

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

// Each CLI has each role once. claude takes other permission flags as root, and the first pair's receipt has a price.
describe.each([
  { developer: 'claude', reviewer: 'opencode', user: 'nobody' },
  { developer: 'codex', reviewer: 'claude', user: 'root' },
  { developer: 'gemini', reviewer: 'codex', user: 'nobody' },
  { developer: 'opencode', reviewer: 'gemini', user: 'root' },
] as const)(
  'the real $developer develops and the real $reviewer reviews, in the sandbox (D1), as $user',
  ({ developer, reviewer, user }) => {
    const obstacle = obstacleFor(user);
    let seen: Observed;

    beforeAll(async () => {
      if (obstacle && process.env['CI']) throw new Error(obstacle);
      if (obstacle) return;
      const settings = {
        DECOMPOSE_AGENT: SPECS[developer],
        DEV_AGENT: SPECS[developer],
        REVIEW_AGENT: SPECS[reviewer],
        VERIFY_COMMANDS: 'git diff --check HEAD~1',
      };
      seen = await runIsolated(new URL('journey-scenario.ts', import.meta.url), settings, user);
    }, SCENARIO_TIMEOUT_MS + 10_000);

    beforeEach(({ skip }) => skip(obstacle !== undefined, obstacle));

    test('RUN-1 the issue ends done, with the commits that the CLI made', () => {
      expect(seen).toMatchObject({
        uid: user === 'root' ? 0 : 65534,
        labels: ['done'],
        isOpen: false,
        subjects: ['feat: add the work file (#2)', 'docs: mention the work file (#2)'],
      });
      expect(seen.runs.map(({ env, backend }) => [env['ORCHESTRATOR_STAGE'], backend])).toEqual([
        ['decomposing', developer],
        ['implementing', developer],
        ['validating', reviewer],
        ['fixing', developer],
        ['validating', reviewer],
        ['documenting', developer],
      ]);
    });

    test('RUN-1 the developer resumes the session that it reported, and the model gets the earlier conversation', () => {
      const [decomposed, implemented, firstReview, fixed, secondReview, documented] = seen.runs;
      const id = implemented?.sessionId;
      const reported = seen.exits.map((exit) => exit['session_id']);
      // gemini does not tell the model its session's id.
      const anyId = expect.any(String);
      expect(reported).toEqual(seen.runs.map(({ backend, sessionId }) => (backend === 'gemini' ? anyId : sessionId)));
      expect(reported.map((one) => reported.indexOf(one))).toEqual([0, 1, 2, 1, 4, 1]);
      expect(seen.exits.map((exit) => exit['resume_session_id'] === reported[1])).toEqual([
        false,
        false,
        false,
        true,
        false,
        true,
      ]);
      expect([fixed?.sessionId, documented?.sessionId]).toEqual([id, id]);
      expect(new Set([decomposed, implemented, firstReview, secondReview].map((run) => run?.sessionId)).size).toBe(4);

      const earlier = [implemented?.prompt, implemented?.answer];
      expect(fixed?.history).toEqual(expect.arrayContaining(earlier));
      expect(documented?.history).toEqual(expect.arrayContaining([...earlier, fixed?.prompt, fixed?.answer]));
      expect(secondReview?.history).not.toContain(firstReview?.prompt);
    });

    test('OBS-3 each run is recorded with its own tokens and cost, not the running total of its session', () => {
      expect(seen.exits).toMatchObject(
        seen.runs.map(({ backend, tokens }) => ({
          backend,
          exit_code: 0,
          input_tokens: tokens.input,
          output_tokens: tokens.output,
          cached_tokens: tokens.cached,
          cache_read_tokens: tokens.cacheRead,
          cache_write_tokens: tokens.cacheWrite,
          cost_source: backend in PRICES ? 'reported' : 'unknown-price',
          models: MODELS[backend] ?? [],
        })),
      );
      expect(seen.exits.map((exit) => exit['cost_usd'] ?? 0)).toEqual(
        seen.runs.map((run) => expect.closeTo(costOf(run), 8)),
      );
    });

    test('OBS-3 the totals in the state and on the receipt are the sum of the runs', () => {
      const total = sum(seen.runs.flatMap(({ tokens }) => CHARGED.map((kind) => tokens[kind])));
      const cost = sum(seen.runs.map(costOf));
      expect(seen.state).toMatchObject({
        issue_agent_runs: 6,
        issue_total_tokens: total,
        issue_total_cost_usd: expect.closeTo(cost, 5),
      });
      const price = developer in PRICES && reviewer in PRICES ? `$${cost.toFixed(2)}` : 'unknown';
      expect(seen.posts.filter((post) => post.includes(':receipt:'))).toEqual([
        expect.stringContaining(`6 agent runs · ${total.toLocaleString('en-US')} tokens · ${price}`),
      ]);
    });

    test('an `@path` in the issue reaches the model as text, without the file', () => {
      expect(seen.sent).toMatchObject({ mention: true, mentionedFile: false });
    });

    test('OBS-7 the agent’s shell has neither the GitHub token nor the key of another CLI', () => {
      expect(seen.sent.githubToken).toBe(false);
      for (const { backend, env } of seen.runs) {
        expect(Object.entries(KEYS).filter(([owner, key]) => owner !== backend && key in env)).toEqual([]);
      }
    });
  },
);
