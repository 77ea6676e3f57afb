import { COMMIT_RULES } from './developer.ts';
import { linesOf, plain, textOf } from './markdown.ts';
import { paragraphs } from './quoting.ts';

export function documentationPrompt(base: string): string {
  return paragraphs(
    `The change has been approved. Compare it (\`git diff ${base}...HEAD\`) with \`README.md\` and \`docs/\`, and ` +
      'commit whatever they need in order to stay true. Change documentation only, and leave `plans/` and roadmaps alone.',
    COMMIT_RULES,
    '## Ending',
    'Write no report this time. If you committed, say in a sentence what you updated. If nothing needs updating, ' +
      'give the reason and end with this line:',
    'DOCS: NO_CHANGE',
    'If you need a decision, commit nothing and end with your question.',
  );
}

/** The reason given, if the reply ends on `DOCS: NO_CHANGE`. */
export function readNoChange(message: string): { readonly reason: string } | undefined {
  const lines = linesOf(message.trimEnd());
  const last = lines.at(-1);
  return last && /^DOCS:\s*NO_CHANGE$/i.test(plain(last)) ? { reason: textOf(lines.slice(0, -1)) } : undefined;
}
