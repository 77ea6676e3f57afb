import { isCancel, password, select, text } from '@clack/prompts';
import { Settings, type Setting } from '@org/config';
import { UsageError } from '../../refusals.ts';

export const hasTerminal = process.stdin.isTTY && process.stdout.isTTY;

/** What stands in for each question in a script. */
const FLAGS = {
  server: '--server <url>, the GitHub server, since the remote is not on github.com',
  token: '--token-stdin with the token piped in, or GITHUB_TOKEN exported',
  authors: '--authors <logins>, the people whose issues and comments are acted on',
};

export class Cancelled extends Error {}

/** Fails unless the questions that are still open can be asked. */
export function needAnswers(open: Partial<Record<keyof typeof FLAGS, boolean>>): void {
  const missing = Object.entries(FLAGS).filter(([name]) => open[name as keyof typeof FLAGS]);
  if (hasTerminal || missing.length === 0) return;
  const flags = missing.map(([, flag]) => `\n  ${flag}`).join('');
  throw new UsageError(`There is no terminal to ask in, so nothing was written. Give:${flags}`);
}

export function faultIn(setting: Setting, value: string): string | undefined {
  const [problem] = new Settings({ [setting.name]: value }).problems([setting]);
  return problem && `${problem.what} ${problem.fix}`;
}

export async function askFor(setting: Setting, message: string, initialValue?: string): Promise<string> {
  const validate = (value = ''): string | undefined => (value.trim() ? faultIn(setting, value) : 'This is needed.');
  return answer(await text({ message, initialValue, validate })).trim();
}

export async function askForToken(slug: string): Promise<string> {
  const message = `A token for ${slug}, best a bot account's, that can write Contents, Issues and Pull requests`;
  const validate = (value = ''): string | undefined => (value.trim() ? undefined : 'This is needed.');
  return answer(await password({ message, validate })).trim();
}

export async function askForBaseSync(): Promise<string> {
  if (!hasTerminal) return 'needed';
  const options = [
    { value: 'needed', label: 'When needed', hint: 'on a conflict, or when branch protection demands it' },
    { value: 'always', label: 'Whenever the base moves', hint: 'three agent runs each time, for each pull request' },
  ];
  return answer(await select({ message: 'When should pull requests be rebased?', options }));
}

function answer(given: string | symbol): string {
  if (isCancel(given) || typeof given !== 'string') throw new Cancelled();
  return given;
}
