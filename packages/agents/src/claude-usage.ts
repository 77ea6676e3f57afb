import * as v from 'valibot';
import { NO_TOKENS, sumTokens, type Tokens, type Usage } from './backend.ts';
import { count } from './fields.ts';

export const apiUsage = v.pipe(
  v.object({
    input_tokens: count,
    output_tokens: count,
    cache_read_input_tokens: count,
    cache_creation_input_tokens: count,
  }),
  v.transform((usage): Tokens => ({
    ...NO_TOKENS,
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.cache_read_input_tokens,
    cacheWrite: usage.cache_creation_input_tokens,
  })),
);

const modelUsage = v.pipe(
  v.object({
    costUSD: count,
    inputTokens: count,
    outputTokens: count,
    cacheReadInputTokens: count,
    cacheCreationInputTokens: count,
  }),
  v.transform((used) => ({
    costUsd: used.costUSD,
    tokens: {
      ...NO_TOKENS,
      input: used.inputTokens,
      output: used.outputTokens,
      cacheRead: used.cacheReadInputTokens,
      cacheWrite: used.cacheCreationInputTokens,
    },
  })),
);

/** What a result says of its own turn. Its `total_cost_usd` runs on across resumes, and so is of no use. */
export const turnUsage = v.object({
  num_turns: count,
  usage: v.optional(apiUsage),
  model_usage_since_last_result: v.optional(v.record(v.string(), modelUsage), {}),
});

/** Adds up one run, each turn by the best figures that it has. */
export class ClaudeMeter {
  readonly #ended: Tokens[] = [];
  /** Those of the turn under way. If it is cut short it has no result, but they were paid for. */
  readonly #replies = new Map<string | undefined, Tokens>();
  readonly #models = new Set<string>();
  #costUsd: number | undefined;
  #turns = 0;

  reply(id: string | undefined, tokens: Tokens): void {
    this.#replies.set(id, tokens);
  }

  endTurn({ num_turns, usage, model_usage_since_last_result: perModel }: v.InferOutput<typeof turnUsage>): void {
    this.#turns += num_turns;
    for (const [model, { costUsd, tokens }] of Object.entries(perModel)) {
      this.#models.add(model);
      this.#costUsd = (this.#costUsd ?? 0) + costUsd;
      this.#ended.push(tokens);
    }
    if (Object.keys(perModel).length === 0) this.#ended.push(usage ?? sumTokens([...this.#replies.values()]));
    this.#replies.clear();
  }

  usage(): Usage | undefined {
    const tokens = sumTokens([...this.#ended, ...this.#replies.values()]);
    if (this.#costUsd === undefined && !Object.values(tokens).some(Boolean)) return undefined;
    return { tokens, costUsd: this.#costUsd, turns: this.#turns, cumulative: false, models: [...this.#models] };
  }
}
