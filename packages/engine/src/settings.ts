import { parseSpec, type AgentSpec } from '@org/agents';
import { parsedBy, setting, type Setting } from '@org/config';
import { commandsSetting } from '@org/delivery';
import type { Role } from '@org/registry';
import * as v from 'valibot';

function logins(name: string, meaning: string): Setting<string[]> {
  const list = setting.list(name, meaning, /^@?\w[\w-]*(\/[\w.-]+|\[bot\])?$/, 'GitHub logins, separated by commas');
  const bare = v.transform((names: string[]) => names.map((login) => login.replace(/^@/, '')));
  return { ...list, schema: v.pipe(list.schema, v.minLength(1), bare) };
}

function agent(name: string, fallback: string, meaning: string): Setting<AgentSpec> {
  const expects = "a backend's name and then any arguments, such as: claude --model opus";
  return { name, fallback, meaning, expects, schema: parsedBy(parseSpec) };
}

export const ALLOWED_ISSUE_AUTHORS = logins(
  'ALLOWED_ISSUE_AUTHORS',
  'The people whose issues are picked up and whose comments are read.',
);
export const HITL_HANDLE = setting.optional(
  logins('HITL_HANDLE', 'The people to mention when a decision or a merge is due.'),
  'the allowlist',
);

export const AGENT_SPECS: Readonly<Record<Role, Setting<AgentSpec>>> = {
  decomposer: agent('DECOMPOSE_AGENT', 'claude', 'The agent that sizes up an issue.'),
  developer: agent('DEV_AGENT', 'claude', 'The agent that implements, fixes and documents.'),
  reviewer: agent('REVIEW_AGENT', 'codex', 'The agent that reviews.'),
};

export const AGENT_TIMEOUT = setting.seconds('AGENT_TIMEOUT', 1800, 'Seconds that one agent run may take.', 0.1);
export const REVIEW_TIMEOUT = setting.optional(
  setting.seconds('REVIEW_TIMEOUT', 0, 'Seconds that one review may take.', 0.1),
  '`AGENT_TIMEOUT`',
);
export const AGENT_IDLE_TIMEOUT = setting.seconds(
  'AGENT_IDLE_TIMEOUT',
  900,
  'Seconds that an agent may show no progress before it is stopped.',
  0.1,
);
export const MAX_RETRIES_PER_DAY = setting.count(
  'MAX_RETRIES_PER_DAY',
  3,
  'Fresh decomposing and implementing runs per issue in 24 hours. 0 is no limit.',
);
export const MAX_COST_PER_ISSUE_USD = setting.optional(
  setting.dollars('MAX_COST_PER_ISSUE_USD', 0, 'Dollars after which an issue starts no more runs.'),
  'none',
);
export const MAX_COST_PER_DAY_USD = setting.optional(
  setting.dollars('MAX_COST_PER_DAY_USD', 0, 'Dollars after which this host starts no more runs that day, by UTC.'),
  'none',
);
export const UNPRICED_RATE = setting.dollars(
  'UNPRICED_USD_PER_MILLION_TOKENS',
  3,
  'What the tokens of a run with no reported cost count as, towards those two ceilings.',
);
export const WORKTREE_SETUP_COMMANDS = commandsSetting(
  'WORKTREE_SETUP_COMMANDS',
  'Shell commands that prepare each new worktree. They run again after a rebase.',
);
export const WORKTREE_TEARDOWN_COMMANDS = commandsSetting(
  'WORKTREE_TEARDOWN_COMMANDS',
  'Shell commands that run in a worktree before it is removed.',
);
export const WORKTREE_HOOK_TIMEOUT = setting.seconds(
  'WORKTREE_HOOK_TIMEOUT',
  900,
  'Seconds that one of those may take.',
  0.1,
);
export const EXPOSE_TRACKED_REPOS = setting.flag(
  'EXPOSE_TRACKED_REPOS',
  'on',
  'Whether agents are told where the other served repositories are.',
);
export const MAX_AGENT_RUNS_PER_ISSUE = setting.count(
  'MAX_AGENT_RUNS_PER_ISSUE',
  50,
  'Agent runs that one issue may use in all. 0 is no limit.',
);
export const DEV_SESSION_MAX_RESUMES = setting.count(
  'DEV_SESSION_MAX_RESUMES',
  10,
  'Resumes of a session before a fresh one takes over. 0 is no limit.',
);
export const PASS_ENV = setting.list(
  'PASS_ENV',
  'Further variables for agents, hooks and verify commands. Their values are redacted from output.',
  /^(?!(GITHUB|GH|GIT)_(ENTERPRISE_)?(TOKEN|PAT)$|(WEBHOOK_SECRET|TEMPORAL_API_KEY|DASHBOARD_TOKEN)$)[A-Za-z_]\w*$/,
  "variable names separated by commas, and not a GitHub token's or another secret of the daemon's",
);
export const WORKFLOW_TRANSITION_GUARD = setting.choice(
  'WORKFLOW_TRANSITION_GUARD',
  ['off', 'warn', 'enforce'],
  'warn',
  'What happens when a stage makes a move that it has not declared.',
);
export const PICKUP_BACKLOG_LIMIT = setting.count(
  'PICKUP_BACKLOG_LIMIT',
  10,
  'The most issues that a first start in a repository may take up unasked.',
);
export const POLL_INTERVAL = setting.seconds(
  'POLL_INTERVAL',
  10,
  "Seconds between polls. It stretches by itself to stay inside GitHub's limits.",
  0.01,
);
export const SWEEP_EVERY_N_TICKS = setting.count(
  'CLOSED_ISSUE_SWEEP_EVERY_N_TICKS',
  1,
  'Polls between steps of the safety sweep, which looks for changes that no feed shows.',
);
export const DEPENDENCY_POLL_EVERY_N_TICKS = setting.count(
  'DEPENDENCY_POLL_EVERY_N_TICKS',
  5,
  'An issue that waits for its family gets only one in so many of its turns in that sweep.',
  1,
);
export const GITHUB_SETTLE_SECONDS = setting.seconds(
  'GITHUB_SETTLE_SECONDS',
  5,
  'How long a write whose answer was lost gets to show up before it is sent again.',
);

export function executableSetting(backend: string): Setting<string> {
  return setting.text(`${backend.toUpperCase()}_BIN`, backend, `The \`${backend}\` executable.`);
}

export const PLUGIN_TIMEOUT = setting.seconds(
  'PLUGIN_TIMEOUT',
  120,
  'Seconds that a plugin of your own may take over one decision.',
  0.1,
);

export const engineSettings: readonly Setting[] = [
  ALLOWED_ISSUE_AUTHORS,
  HITL_HANDLE,
  ...Object.values(AGENT_SPECS),
  AGENT_TIMEOUT,
  PLUGIN_TIMEOUT,
  REVIEW_TIMEOUT,
  AGENT_IDLE_TIMEOUT,
  MAX_AGENT_RUNS_PER_ISSUE,
  MAX_RETRIES_PER_DAY,
  MAX_COST_PER_ISSUE_USD,
  MAX_COST_PER_DAY_USD,
  UNPRICED_RATE,
  WORKTREE_SETUP_COMMANDS,
  WORKTREE_TEARDOWN_COMMANDS,
  WORKTREE_HOOK_TIMEOUT,
  EXPOSE_TRACKED_REPOS,
  DEV_SESSION_MAX_RESUMES,
  PASS_ENV,
  WORKFLOW_TRANSITION_GUARD,
  PICKUP_BACKLOG_LIMIT,
  POLL_INTERVAL,
  SWEEP_EVERY_N_TICKS,
  DEPENDENCY_POLL_EVERY_N_TICKS,
  GITHUB_SETTLE_SECONDS,
];
