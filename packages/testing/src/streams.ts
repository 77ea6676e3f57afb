/** What every scripted run reports having used. */
export const SCRIPTED_USAGE = { input: 100, output: 20, costUsd: 0.01 } as const;

/** A successful run as the CLI prints it. `turn` counts the runs of the session, since codex reports running totals. */
export function streamOf(backend: string, sessionId: string, message: string, turn: number): string {
  const { input, output, costUsd } = SCRIPTED_USAGE;
  const events =
    backend === 'codex'
      ? [
          { type: 'thread.started', thread_id: sessionId },
          { type: 'item.completed', item: { type: 'agent_message', text: message } },
          { type: 'turn.completed', usage: { input_tokens: input * turn, output_tokens: output * turn } },
        ]
      : [
          { type: 'system', subtype: 'init', session_id: sessionId },
          {
            type: 'result',
            is_error: false,
            session_id: sessionId,
            result: message,
            num_turns: 1,
            total_cost_usd: costUsd * turn,
            model_usage_since_last_result: { scripted: { inputTokens: input, outputTokens: output, costUSD: costUsd } },
          },
        ];
  return events.map((event) => `${JSON.stringify(event)}\n`).join('');
}
