import { codeBlock, endOf, inlineCode, paragraphs } from '@org/prompts';
import type { CheckResult, Issue } from '@org/registry';

const LOGS_SHOWN = 5;
const NAMES_SHOWN = 20;
const TAIL_LENGTH = 3000;

export function namesOf(checks: readonly CheckResult[]): string {
  const shown = checks.slice(0, NAMES_SHOWN).map(({ name }) => inlineCode(name));
  return shown.join(', ') + (checks.length > NAMES_SHOWN ? ` and ${checks.length - NAMES_SHOWN} more` : '');
}

/** The failed checks, each with the end of its log, for the developer and the pull request. */
export async function findingsOf({ ci }: Issue, failed: readonly CheckResult[]): Promise<string> {
  const accounts = failed.slice(0, LOGS_SHOWN).map(async (check) => {
    const said = tailOf((await ci.logTail(check)) || check.summary);
    const link = check.url && /^https?:\/\/[^\s<>]+$/.test(check.url) ? ` (<${check.url}>)` : '';
    return paragraphs(`${inlineCode(check.name)} failed${link}.`, said && codeBlock(said));
  });
  const rest = failed.slice(LOGS_SHOWN);
  return paragraphs(...(await Promise.all(accounts)), rest.length > 0 && `These failed too: ${namesOf(rest)}.`);
}

/** An Actions log goes on with clean-up after the step that failed, and stamps and colours every line. */
function tailOf(log: string): string {
  const lines = log
    .split(/\r?\n/)
    .map((line) => line.replace(/^\d{4}-\S+Z /, '').replaceAll(/\p{Cc}\[[\d;]*[A-Za-z]|(?!\t)\p{Cc}/gu, ''));
  const lastError = lines.findLastIndex((line) => line.startsWith('##[error]'));
  return endOf(
    lines
      .slice(0, lastError === -1 ? undefined : lastError + 1)
      .join('\n')
      .trim(),
    TAIL_LENGTH,
  );
}
