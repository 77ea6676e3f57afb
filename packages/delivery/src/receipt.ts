import type { Facts } from '@org/registry';

/** What the issue used in all, or nothing if no run was counted. */
export function usageReceipt(state: Facts): string | undefined {
  const { issue_agent_runs: runs, issue_total_tokens: tokens = 0, issue_total_cost_usd: usd = 0 } = state;
  if (!runs) return undefined;
  const sources = state.issue_cost_sources ?? [];
  const figure = `$${usd.toFixed(2)}${sources.includes('estimated') ? ' (est.)' : ''}`;
  const cost = sources.includes('unknown-price') ? 'unknown' : figure;
  return `:receipt: this issue: ${runs} agent runs · ${tokens.toLocaleString('en-US')} tokens · ${cost}`;
}
