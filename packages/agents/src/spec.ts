import { split } from 'shlex';

/** A backend's name and the operator's arguments for it, as in `claude --model opus`. */
export interface AgentSpec {
  readonly text: string;
  readonly backend: string;
  readonly args: readonly string[];
}

/** Splits by shell quoting rules, with no expansion. Throws on an open quote. */
export function parseSpec(text: string): AgentSpec {
  const [backend = '', ...args] = split(text);
  return { text, backend: backend.toLowerCase(), args };
}
