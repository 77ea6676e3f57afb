import type { Backend } from './backend.ts';
import { claudeReader } from './claude-reader.ts';
import { claudeSteps } from './claude-steps.ts';

/** The CLI refuses its bypass flag to root, but accepts a list of allowed tools. */
function permissions(): string[] {
  return process.getuid?.() === 0
    ? [
        '--permission-mode',
        'dontAsk',
        '--allowedTools',
        'Bash,Edit,Write,Read,Glob,Grep,NotebookEdit,WebFetch,WebSearch',
      ]
    : ['--dangerously-skip-permissions'];
}

export const claude: Backend = {
  name: 'claude',
  inherits: /^(ANTHROPIC|CLAUDE)_/,
  // Otherwise an `@path` in an issue would inline that file.
  env: { CLAUDE_CODE_DISABLE_FILE_MENTIONS: '1' },
  loginCheck: { args: ['auth', 'status'], fix: 'Run claude auth login, or set ANTHROPIC_API_KEY.' },

  files: ({ CLAUDE_CONFIG_DIR: folder }) => ({
    folder: folder ?? '.claude',
    login: ['.credentials.json'],
    settings: [
      'settings.json',
      'CLAUDE.md',
      'agents/',
      'commands/',
      'hooks/',
      'plugins/',
      'rules/',
      'skills/',
      ...(folder ? ['.claude.json'] : []),
    ],
    reads: folder ? [] : ['.claude.json'],
  }),

  args: ({ resumeId }) => [
    '-p',
    ...permissions(),
    '--output-format',
    'stream-json',
    '--verbose',
    ...(resumeId ? ['--resume', resumeId] : []),
  ],

  steps: claudeSteps,
  reader: claudeReader,
};
