import type { Tokens } from '@org/agents';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { obstacleFor, runIsolated, SCENARIO_TIMEOUT_MS } from './isolation.ts';
import type { Observed } from './journey-scenario.ts';

const MODEL = 'claude-opus-5-6';
const SPECS = { claude: `claude --model ${MODEL}`, codex: 'codex' };

/** The pinned CLI's own prices for that model, in dollars per million tokens. */
const costOf = ({ input, output, cacheRead, cacheWrite }: Tokens) =>
  (4 * input + 20 * output + 0.2 * cacheRead + 5 * cacheWrite) / 1e6;

const claudeCosts = ({ runs }: Observed) =>
  runs.filter(({ backend }) => backend === 'claude').map(({ tokens }) => costOf(tokens));

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

describe.each([
  { developer: 'claude', reviewer: 'codex', user: 'root' },
  { developer: 'codex', reviewer: 'claude', user: 'root' },
  // claude takes other permission flags when it is not root. With no codex run, the receipt has a price.
  { developer: 'claude', reviewer: 'claude', user: 'nobody' },
] as const)(
  'the real $developer develops and the real $reviewer reviews, as $user',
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
      expect(seen.exits.map((exit) => exit['session_id'])).toEqual(seen.runs.map(({ sessionId }) => sessionId));
      expect(seen.exits.map((exit) => exit['resume_session_id'] === id)).toEqual([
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
          cost_source: backend === 'claude' ? 'reported' : 'unknown-price',
        })),
      );
      expect(seen.exits.filter(({ backend }) => backend === 'claude')).toMatchObject(
        claudeCosts(seen).map((cost) => ({ cost_usd: expect.closeTo(cost, 8), models: [MODEL] })),
      );
    });

    test('OBS-3 the totals in the state and on the receipt are the sum of the runs', () => {
      const total = sum(
        seen.runs.flatMap(({ tokens }) => [tokens.input, tokens.output, tokens.cacheRead, tokens.cacheWrite]),
      );
      const cost = sum(claudeCosts(seen));
      expect(seen.state).toMatchObject({
        issue_agent_runs: 6,
        issue_total_tokens: total,
        issue_total_cost_usd: expect.closeTo(cost, 5),
      });
      const price = [developer, reviewer].includes('codex') ? 'unknown' : `$${cost.toFixed(2)}`;
      expect(seen.posts.filter((post) => post.includes(':receipt:'))).toEqual([
        expect.stringContaining(`6 agent runs · ${total.toLocaleString('en-US')} tokens · ${price}`),
      ]);
    });

    test('an `@path` in the issue reaches the model as text, without the file', () => {
      expect(seen.sent).toMatchObject({ mention: true, mentionedFile: false });
    });

    test('OBS-7 the agent’s shell has neither the GitHub token nor the key of the other CLI', () => {
      expect(seen.sent.githubToken).toBe(false);
      for (const { backend, env } of seen.runs) {
        expect(env).not.toHaveProperty(backend === 'claude' ? 'OPENAI_API_KEY' : 'ANTHROPIC_API_KEY');
      }
    });
  },
);
