import { parseArgs } from 'node:util';
import type { Command } from 'cac';

const VALUED = {
  authors: ['logins', 'The people whose issues and comments are acted on, separated by commas'],
  ping: ['logins', 'The people to mention, if not the same'],
  'base-sync': ['when', 'When pull requests are rebased: needed, always or off'],
  developer: ['agent', 'The agent that sizes up and implements, such as "claude --model opus"'],
  reviewer: ['agent', 'The agent that reviews'],
  setup: ['commands', 'Shell commands that prepare each worktree'],
  verify: ['commands', 'Shell commands that must pass before an approval counts'],
  clone: ['path', 'The clone, if not the current one'],
  remote: ['name', 'Its remote, if not origin'],
  repo: ['owner/name', 'The repository, if not that of the remote'],
  base: ['branch', 'The branch that pull requests go into, if not the default one'],
  server: ['url', 'The server, if not https://github.com'],
} as const;

export type Flags = { readonly [Name in keyof typeof VALUED]?: string } & { readonly 'token-stdin'?: boolean };

export function withFlags(command: Command): Command {
  command.option('--token-stdin', 'Read the GitHub token from stdin, and save it');
  for (const [name, [value, meaning]] of Object.entries(VALUED)) command.option(`--${name} <${value}>`, meaning);
  return command;
}

/** Read again from the words as typed, since cac would turn the branch `1.10` into the number 1.1. */
export function flagsIn(args: readonly string[]): Flags {
  const options = Object.fromEntries(Object.keys(VALUED).map((name) => [name, { type: 'string' } as const]));
  return parseArgs({ args: [...args], options, strict: false }).values;
}
