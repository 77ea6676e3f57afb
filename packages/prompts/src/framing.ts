import type { Issue, Message } from '@org/registry';
import { MARKER_PREFIX } from './markers.ts';
import { codeBlock, paragraphs } from './quoting.ts';
import { visible } from './visible.ts';

const THREAD_EXCERPT = 60_000;
const MAX_SIBLINGS = 20;

/** The prompt for a fresh session: the issue, its thread, what is unread, and then the task. */
export function briefing(issue: Issue, task: string): string {
  const setting =
    `You are working for orchestrator, which turns GitHub issues into reviewed pull requests. ` +
    `The current directory is a checkout of ${issue.repo.slug}. Nobody is watching this run: ` +
    `only your final message is read.`;
  return paragraphs(setting, siblings(issue), describe(issue), unread(issue), `# Your task\n\n${task}`);
}

/** The prompt for a session that knows the issue: only what is new, and then the task. */
export function news(issue: Issue, task: string, missed: readonly Message[] = []): string {
  const edit = issue.inbox.edited && `The issue has been edited. This is how it reads now.\n\n${describe(issue)}`;
  return paragraphs(
    `This continues your work on issue #${issue.number}.`,
    edit || (missed.length > 0 && `# Said to other agents since your last run\n\n${transcript(missed)}`),
    unread(issue),
    `# Your task\n\n${task}`,
  );
}

export function transcript(messages: readonly Message[]): string {
  return paragraphs(...messages.map(spell));
}

function siblings({ siblings: all }: Issue): string | false {
  const rows = all
    .slice(0, MAX_SIBLINGS)
    .map(({ slug, clone, baseBranch }) => `- ${slug}, at ${clone} (base ${baseBranch})`);
  if (all.length > MAX_SIBLINGS) rows.push(`- and ${all.length - MAX_SIBLINGS} more`);
  return (
    rows.length > 0 &&
    `These related repositories are on this machine. You may read them, but never change them:\n\n${rows.join('\n')}`
  );
}

function describe({ number, title, body, inbox }: Issue): string {
  const thread = transcript(inbox.thread);
  const excerpt =
    thread.length > THREAD_EXCERPT ? `[earlier comments are left out]\n${thread.slice(-THREAD_EXCERPT)}` : thread;
  return paragraphs(
    `# Issue #${number}: ${title.replaceAll(/\p{Cf}/gu, '')}`,
    visible(body).trim() || '(no description)',
    thread && `# Its thread\n\n${excerpt}`,
  );
}

/** Unread input is never cut, since the run marks it as read. */
function unread({ inbox }: Issue): string | false {
  return inbox.unread.length > 0 && `# New comments\n\n${transcript(inbox.unread)}`;
}

function spell({ author, body, surface, place }: Message): string {
  const text = visible(body)
    .split('\n')
    .filter((line) => !line.startsWith(MARKER_PREFIX))
    .join('\n')
    .trim();
  if (place) {
    const where = place.line === undefined ? place.path : `${place.path}, line ${place.line}`;
    return paragraphs(`@${author}, on ${where}: ${text}`, place.hunk && codeBlock(place.hunk));
  }
  const where = { issue: '', pull: ', on the pull request', review: ', in a review', inline: '' }[surface];
  return `@${author}${where}: ${text}`;
}

/** For a session whose last run ended while one of its commands was still going. */
export const FINISH_COMMAND_PROMPT =
  'Your last run ended while a command was still running, which cancelled that command. Run it again, poll it until ' +
  'it ends, and then finish your task and end your message as you were asked to.';
