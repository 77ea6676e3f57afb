import { parsedBy, setting, type Setting } from '@org/registry';

export const DECOMPOSE = setting.flag('DECOMPOSE', 'on', 'Whether an agent sizes up each issue before work starts.');

export const PR_REF_IN_SUBJECT = setting.flag(
  'PR_REF_IN_SUBJECT',
  'on',
  'Whether squash and docs commits end in the number of their pull request.',
);

export const MAX_REVIEW_ROUNDS = setting.count(
  'MAX_REVIEW_ROUNDS',
  3,
  'Rounds of requested changes before a person is called.',
  1,
);

export function commandsSetting(
  name: string,
  meaning: string,
  check: (command: string) => void = () => {},
): Setting<string[]> {
  const schema = parsedBy((text) => {
    const commands = splitCommands(text);
    for (const command of commands) check(command);
    return commands;
  });
  return { name, meaning, schema, fallback: '', expects: 'shell commands, separated by semicolons or line breaks' };
}

export const VERIFY_COMMANDS = commandsSetting(
  'VERIFY_COMMANDS',
  'Shell commands that must pass before an approval counts.',
  (command) => {
    if (!/[`\n]/.test(command)) return;
    throw new Error('a reviewer cannot declare a command with a backtick or a line break in it; use $(…), or a script');
  },
);

export const VERIFY_TIMEOUT = setting.seconds('VERIFY_TIMEOUT', 600, 'Seconds that one verify command may take.', 0.1);

export const deliverySettings = [DECOMPOSE, PR_REF_IN_SUBJECT, MAX_REVIEW_ROUNDS, VERIFY_COMMANDS, VERIFY_TIMEOUT];

/** Splits outside quotes and escapes. Each command keeps its own spelling, since evidence must repeat it exactly. */
function splitCommands(text: string): string[] {
  const entries = /\s*(?:#[^;\n]*|((?:\\[^]|'[^']*'|"(?:\\[^]|[^"\\])*"|[^;\n'"\\])*))(?:[;\n]|$)/gy;
  const matches = [...text.matchAll(entries)];
  if (matches.reduce((length, [whole]) => length + whole.length, 0) < text.length)
    throw new Error('a quote is not closed');
  return matches.map(([, command = '']) => command.trim()).filter(Boolean);
}
