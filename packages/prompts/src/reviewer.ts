import { labelled, linesOf, plain, textOf, type Line } from './markdown.ts';
import { MARKER_PREFIX } from './markers.ts';
import { codeBlock, inlineCode, paragraphs } from './quoting.ts';
import { visible } from './visible.ts';

const NO_REPORT = 'There is none: the run that made this commit was cut short.';

export interface CheckedCommand {
  readonly command: string;
  readonly exit_status: number;
  readonly output: string;
}

export interface ReviewMaterial {
  readonly base: string;
  readonly head: string;
  readonly report?: string;
  /** The commit that the report was written for. */
  readonly reported?: string;
  readonly verifyCommands: readonly string[];
  /** Earlier evidence that still holds for this subject. */
  readonly evidence?: {
    readonly content: string;
    readonly tested: string;
    readonly commands: readonly CheckedCommand[];
  };
}

export function reviewPrompt({
  base,
  head,
  report,
  reported = head,
  verifyCommands,
  evidence,
}: ReviewMaterial): string {
  return paragraphs(
    `Review the change \`git diff ${base}...${head}\` against the issue. Look for bugs, missing tests, work that the ` +
      "issue did not ask for, breaks with this repository's style, and claims in the report that are not true. Run " +
      'what you like, but change no file and make no commit. Number the changes that you want. Do not ask for commit ids or test results to be added to the report.',
    `## The developer's report\n\n${report === undefined ? NO_REPORT : visible(report)}`,
    reported !== head && `That report was written for ${reported}, so it may not cover all that the branch has now.`,
    '## Verification',
    verifyCommands.length > 0
      ? `An approval needs each of these commands, written exactly so, to have exited 0:\n\n${verifyCommands.join('\n')}`
      : 'No commands are configured, so run the checks that this repository documents. An approval needs at least one.',
    'Declare what you ran above your verdict. Put each marker on a line of its own, outside any code block, repeat ' +
      'COMMAND and EXIT for each command, and keep backticks out of the declaration:',
    `VERIFICATION: RUN ${head}\nCOMMAND: <the command>\nEXIT: <its exit status>\n<the last lines of its output>\nVERIFICATION: END`,
    evidence &&
      paragraphs(
        `These commands have already been run on ${evidence.tested}, which has the same files:`,
        renderCommands(evidence.commands),
        `To rely on them and run nothing, declare just this:\n\nVERIFICATION: REUSED sha256:${evidence.content}`,
      ),
    '## Ending',
    'End with one line, outside any code block and with no backticks: either VERDICT: APPROVED or VERDICT: CHANGES_REQUESTED.',
  );
}

/** The one spelling of commands that an evidence digest is taken over. */
export function renderCommands(commands: readonly CheckedCommand[]): string {
  const render = ({ command, exit_status: status, output }: CheckedCommand): string =>
    paragraphs(`\`${command}\` -- exit ${status}`, output && `\`\`\`text\n${output}\n\`\`\``);
  return paragraphs(...commands.map(render));
}

export type Declaration =
  | { readonly kind: 'run'; readonly sha: string; readonly commands: readonly CheckedCommand[] }
  | { readonly kind: 'reused'; readonly content: string }
  | { readonly kind: 'unusable'; readonly problem: string };

export interface ReviewerReply {
  readonly verdict?: 'approved' | 'changes_requested';
  readonly declaration: Declaration;
  /** The message without its verdict and its declaration, but with the checks that failed. */
  readonly findings: string;
}

export function readReviewerReply(message: string): ReviewerReply {
  const lines = linesOf(message);
  const verdicts = new Set(lines.flatMap((line) => verdictOn(line) ?? []));
  const markers = lines.flatMap((line, index) => (plain(line).startsWith('VERIFICATION:') ? [index] : []));
  const [first = lines.length] = markers;
  const last = markers.at(-1) ?? first;
  const declaration = readDeclaration(lines.slice(first, last + 1), markers.length);

  const rest = declaration.kind === 'unusable' ? lines : lines.toSpliced(first, last + 1 - first);
  const failed = declaration.kind === 'run' ? declaration.commands.filter((step) => step.exit_status !== 0) : [];
  const findings = paragraphs(
    textOf(rest.filter((line) => !verdictOn(line) && !plain(line).startsWith('VERIFICATION:'))),
    ...failed.map(({ command, exit_status: status, output }) => failedCheck(command, status, output)),
  );
  return { verdict: verdicts.size === 1 ? [...verdicts][0] : undefined, declaration, findings };
}

export function failedCheck(command: string, status: number, output: string): string {
  return paragraphs(`${inlineCode(command)} failed with exit status ${status}.`, output.trim() && codeBlock(output));
}

function verdictOn(line: Line): ReviewerReply['verdict'] {
  // Reviewers like to make a heading of it.
  const said = plain({ ...line, text: line.text.replace(/^#{1,6} /, '') });
  const word = /^VERDICT:\s*(APPROVED|CHANGES_REQUESTED)$/i.exec(said)?.[1];
  return word?.toLowerCase() as ReviewerReply['verdict'];
}

function readDeclaration(block: readonly Line[], markers: number): Declaration {
  const unusable = (problem: string): Declaration => ({ kind: 'unusable', problem });
  const [opening, closing] = [block[0], block.at(-1)];
  if (!opening || !closing) return unusable('it declares no verification');

  const content = /^VERIFICATION: REUSED sha256:([0-9a-f]{64})$/.exec(plain(opening))?.[1];
  if (content && markers === 1) return { kind: 'reused', content };
  const sha = /^VERIFICATION: RUN ([0-9a-f]{40}|[0-9a-f]{64})$/.exec(plain(opening))?.[1];
  const steps = block.slice(1, -1);
  const isBlock = markers === 2 && plain(closing) === 'VERIFICATION: END' && !steps.some(verdictOn);
  const commands = isBlock ? readSteps(steps) : undefined;
  if (!sha || !commands) return unusable('its declaration is malformed');

  const unpublishable = ({ command, output }: CheckedCommand): boolean =>
    command.includes('`') || /^[ \t]*```/m.test(output) || (command + output).includes(MARKER_PREFIX);
  return commands.some(unpublishable)
    ? unusable('its declaration holds backticks or a hidden marker')
    : { kind: 'run', sha, commands };
}

function readSteps(lines: readonly Line[]): CheckedCommand[] | undefined {
  const starts = lines.flatMap((line, index) => (labelled(line).startsWith('COMMAND:') ? [index] : []));
  if (starts.length === 0 || textOf(lines.slice(0, starts[0])) !== '') return undefined;
  const steps = starts.map((start, index) => readStep(lines.slice(start, starts[index + 1])));
  return steps.every((step) => step !== undefined) ? steps : undefined;
}

function readStep([head, exit, ...output]: readonly Line[]): CheckedCommand | undefined {
  const command = head && labelled(head).slice('COMMAND:'.length).trim();
  const status = Number(exit && /^EXIT: (0|[1-9]\d{0,2})$/.exec(plain(exit))?.[1]);
  const strayExit = output.some((line) => plain(line).startsWith('EXIT:'));
  return command && status <= 255 && !strayExit ? { command, exit_status: status, output: textOf(output) } : undefined;
}
