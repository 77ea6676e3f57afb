/** By name: what each takes, and what it means. */
export const INIT_FLAGS = {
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

export type Flags = { readonly [Name in keyof typeof INIT_FLAGS]?: string } & { readonly 'token-stdin'?: boolean };
