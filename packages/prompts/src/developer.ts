import type { Issue, Message } from '@org/registry';
import { transcript } from './framing.ts';
import { labelled, linesOf, plain, textOf, type Line } from './markdown.ts';
import { MARKER_PREFIX } from './markers.ts';
import { paragraphs, pathList } from './quoting.ts';

/** For every prompt whose agent may commit. */
export const COMMIT_RULES = `## Committing

- Commit on the current branch and leave the tree clean. Do not push, and do not open or comment on a pull request.
- Read \`git log --oneline -20\` and write subjects the way this repository does. A commit message is one subject line, with no body.
- Never end a subject in a number such as \`(#12)\`, even if the history does: those are added at publication.
- Run commands in the foreground. If one runs asynchronously, poll it until it ends. Your process stops when you answer, and takes anything still running with it.`;

const REPORT_RULES = `## Ending

When the work is done, end your message with a report for the reviewer. Put each marker on a line of its own, outside any code block, with nothing after the last:

REPORT: READY
<the report>
REPORT: END

The report replaces all earlier ones, so describe the final state of the whole branch: what changed, why, and any risk or open decision, including a check that fails or could not be run. Aim for 4,000 characters or fewer. Leave out the history of the work, and write no section on tests: the reviewer runs them. It is published for you, so never make a commit just for the report. It may not contain the text \`${MARKER_PREFIX}\`.

If a person has already put a complete, current report on the pull request, end instead with the one line \`REPORT: VERIFIED <its URL> sha256:<hex digest of its text>\`.

If you cannot go on without a decision, commit nothing, and end with your question and no marker.`;

const ACK_RULE =
  'If neither the branch nor the report has to change, end with the line `ACK: <why not>` and no report.';

export function implementPrompt(issue: Issue): string {
  return developerPrompt(
    issue.resumed
      ? resumption(issue)
      : `Implement the issue on this branch, which will be proposed for \`${issue.repo.baseBranch}\`. Look at what ` +
          'the branch already has, change no more than the issue asks for, and run the checks that this repository expects.',
    oversize(issue),
  );
}

export function fixPrompt(
  issue: Issue,
  findings: string | undefined,
  earlier: readonly Message[],
  mayAck: boolean,
): string {
  return developerPrompt(
    'The pull request needs changes. Deal with every item in the comments above and below, and commit. An item that ' +
      'asks only for an explanation is answered in the report, with no commit.',
    issue.resumed && resumption(issue),
    findings && `## What the review found\n\n${findings}`,
    earlier.length > 0 && `## Feedback that is still open\n\n${transcript(earlier)}`,
    mayAck && ACK_RULE,
    oversize(issue),
  );
}

/** For a change of requirements, a reply to a park, or a branch that lacks its report. */
export function revisePrompt(issue: Issue, mayAck: boolean): string {
  const reason = issue.resumed
    ? resumption(issue)
    : issue.inbox.drift && 'The requirements have changed. Bring the branch in line with them.';
  const isReturned = issue.state.returned_candidate?.stage === issue.stage.name;
  return developerPrompt(
    reason,
    mayAck ? ACK_RULE : !isReturned && 'The branch has work that no report describes, so a report is due.',
    oversize(issue),
  );
}

/** With no `paths`, it is for a checkout where the work has been begun already. */
export function conflictPrompt(issue: Issue, base: string, paths: readonly string[]): string {
  return developerPrompt(
    issue.resumed && resumption(issue),
    `The branch conflicts with \`${issue.repo.baseBranch}\`, which is now at ${base}. ` +
      (paths.length > 0
        ? `Bringing it up to date has been begun for you, and has stopped at a conflict in:\n\n${pathList(paths)}`
        : 'See with `git status` how far bringing it up to date has got.'),
    'Resolve each conflict so that what both sides meant survives, and run the checks. Then finish what `git status` ' +
      'says is under way, usually with `GIT_EDITOR=true git rebase --continue`, until the tree is clean and on its branch.',
    issue.inbox.drift && 'The requirements have changed as well. Bring the branch in line with them afterwards.',
  );
}

export function refreshPrompt(base: string): string {
  return paragraphs(
    `The branch has been rebased onto ${base}, so its report must be written anew for the commit that it is on now. ` +
      'Look at whether anything in the new base affects the change, and say so if it does. Change no file and make no commit.',
    REPORT_RULES,
    'This time only `REPORT: READY` will do.',
  );
}

function resumption({ resumed }: Issue): string {
  const stopped = `Work had stopped: ${resumed?.park.summary ?? 'a person was asked.'}`;
  return `${stopped} ${resumed?.by === 'reply' ? 'Take in the answer above, and finish' : 'Carry on, and finish'} the issue.`;
}

function oversize({ state: { returned_candidate: returned }, stage }: Issue): string | undefined {
  if (!returned) return undefined;
  return paragraphs(
    `Commit ${returned.sha} was not pushed, because the pull request would add too many lines. The comments above are about that.`,
    returned.stage === stage.name &&
      'If they ask for no change to the branch, end with the line `ACK: <why not>` and no report.',
  );
}

function developerPrompt(...task: (string | false | undefined)[]): string {
  return paragraphs(...task, COMMIT_RULES, REPORT_RULES);
}

export type DeveloperReply =
  | { readonly kind: 'report'; readonly text: string }
  | { readonly kind: 'verified'; readonly url: string; readonly content: string }
  | { readonly kind: 'ack'; readonly reason: string }
  /** It reached for a report and missed. */
  | { readonly kind: 'malformed'; readonly problem: string }
  | { readonly kind: 'prose' };

export function readDeveloperReply(message: string): DeveloperReply {
  const lines = linesOf(message.trimEnd());
  const said = lines.map(plain);
  const markers = said.flatMap((text, index) => (text.startsWith('REPORT:') ? [index] : []));
  const ack = lines.findLast((line) => /^ACK:\s*\S/i.test(plain(line)));
  const malformed = (problem: string): DeveloperReply => ({ kind: 'malformed', problem });

  const [first] = markers;
  if (first === undefined) {
    if (ack) return { kind: 'ack', reason: reasonOn(ack) };
    const hidden = lines.some(({ text }) => /^\s*REPORT: (READY|END|VERIFIED)/.test(text));
    return hidden ? malformed('its markers are inside a code block') : { kind: 'prose' };
  }
  if (ack) return malformed('it stands beside an `ACK:` line');
  if (markers.at(-1) !== lines.length - 1) return malformed('it is not closed, or text follows it');

  const [, url, content] = /^REPORT: VERIFIED (\S+) sha256:([0-9a-f]{64})$/.exec(said[first] ?? '') ?? [];
  if (url && content && markers.length === 1) return { kind: 'verified', url, content };
  if (markers.map((index) => said[index]).join() !== 'REPORT: READY,REPORT: END') {
    return malformed('its markers are not one `REPORT: READY` and one `REPORT: END`');
  }
  const text = textOf(lines.slice(first + 1, -1));
  return text ? { kind: 'report', text } : malformed('it is empty');
}

function reasonOn(ack: Line): string {
  const unbolded = labelled(ack).replace(/^(\*\*|__)(.*)\1/, '$2');
  return unbolded.replace(/^[*_]*ACK:\s*/i, '');
}
