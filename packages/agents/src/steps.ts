/** One thing that an agent said or did. */
export interface RunStep {
  readonly kind: 'tool_call' | 'tool_result' | 'assistant_message' | 'user_message' | 'unsupported_item';
  readonly name?: string;
  readonly tool_id?: string;
  readonly content: string;
  /** Counts the model's replies from 1, where the CLI tells them apart. */
  readonly turn?: number;
}

/** A step as a backend finds it: a tool's input or output may still be any JSON value. */
export type RawStep = Omit<RunStep, 'content'> & { readonly content: unknown };

export interface OfferedSkill {
  readonly name: string;
  readonly level?: 'project' | 'user' | 'harness';
}

/** What one reply of the model used, as far as the CLI says. */
export interface TurnUsage {
  readonly turn: number;
  readonly model?: string;
  readonly input_tokens: number;
  readonly output_tokens?: number;
  readonly cache_read_tokens: number;
  readonly cache_write_tokens: number;
  readonly cost_usd?: number;
}

export interface StepReader {
  /** The steps that this event completes. Text that comes in pieces is given whole, or a secret could hide in the seam. */
  event(event: unknown): RawStep[];
  /** What was still being put together when the run ended. */
  rest?(): RawStep[];
  turns?(): readonly TurnUsage[];
  /** The names that the CLI said it had loaded. */
  loaded?(): { readonly tools: readonly string[]; readonly skills: readonly string[] };
}
