import type { Launch } from '@org/processes';
import type { Backend } from './backend.ts';
import { Reading } from './reading.ts';

export interface Invocation {
  readonly backend: Backend;
  readonly executable: string;
  /** The operator's own arguments. */
  readonly args: readonly string[];
  readonly prompt: string;
  readonly resumeId?: string;
  /** Gets each JSON event of the CLI as it comes, unredacted. */
  readonly onEvent?: (event: unknown) => void;
}

/** All that a run asks of its backend before there is a process. */
export function prepareRun(
  { backend, args, prompt, resumeId, onEvent }: Invocation,
  { timeoutMs }: Pick<Launch, 'timeoutMs'>,
): { readonly words: string[]; readonly input: string; readonly reading: Reading } {
  return {
    words: [...args, ...backend.args({ resumeId, timeoutMs })],
    input: backend.stdin?.(prompt) ?? prompt,
    reading: new Reading(backend, resumeId, onEvent),
  };
}
