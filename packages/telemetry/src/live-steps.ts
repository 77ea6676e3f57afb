import { join } from 'node:path';

/** A line of an issue's live file, which holds its latest agent run. Texts are redacted and cut. */
export type LiveLine = { readonly ts: string } & (
  | { readonly kind: 'start'; readonly role: string; readonly backend: string; readonly stage: string }
  | { readonly kind: 'end'; readonly exit_code: number }
  | {
      readonly kind: 'tool_call' | 'tool_result' | 'assistant_message' | 'user_message' | 'unsupported_item';
      readonly name?: string;
      readonly content: string;
    }
);

/** A JSONL file, which each run replaces by a new one (a new inode) and then appends to. */
export function livePath(logDirectory: string, repo: string, issue: number): string {
  return join(logDirectory, 'live', `${encodeURIComponent(repo)}@${issue}.jsonl`);
}
