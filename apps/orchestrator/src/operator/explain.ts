import { explain, type Explanation } from '@org/engine';
import { failedWith } from '@org/github';
import { Board, messageOf, readHealth } from '@org/telemetry';
import { logDirectoryOf, type Environment } from '../environment.ts';
import { refuseOver } from '../refusals.ts';
import { oneLine, paint, print } from '../terminal.ts';
import { ignoredOf, spendOf, STATUSES, whyOf } from './card-words.ts';
import { inspect } from './inspection.ts';
import { locate, type IssueName } from './issue-name.ts';

/** Asks GitHub afresh, and decides as the daemon would. */
export async function explainCommand(environment: Environment, name: IssueName): Promise<number> {
  const { problems, repositories, redact } = await inspect(environment);
  refuseOver(problems, redact);
  const logDirectory = logDirectoryOf(environment);
  const served = repositories.map(({ slug }) => slug);
  const { repo, issue } = locate(name, served, new Board(logDirectory).cards());
  for (const setup of repositories.filter(({ slug }) => slug === repo)) {
    const explanation = await explain(setup, issue).catch((error: unknown) => {
      if (!failedWith(error, 'gone')) throw new Error(oneLine(redact(messageOf(error))));
      if (environment.startedBy === 'local') throw new Error(`There is no issue #${issue}.`);
      throw new Error(`GitHub has no issue ${repo}#${issue} that the token can see.`);
    });
    print(...linesOf(explanation, readHealth(logDirectory)?.running ? undefined : environment.startedBy).map(redact));
  }
  return 0;
}

/** `toStart` is the command that would start a daemon, if none is running. */
function linesOf({ card, description, next, moves }: Explanation, toStart?: string): string[] {
  const { title, style } = STATUSES[card.status];
  const rows = {
    State: paint(style, title),
    // A description says what is being done, which is untrue of an issue that has been stopped.
    Stage: oneLine([card.stage, !card.park && card.status !== 'held' && description].filter(Boolean).join(': ')),
    Why: whyOf(card),
    'Moves on': oneLine(moves ?? ''),
    Next: next.map((step, index) => `${index + 1}. ${oneLine(step)}`).join(`\n${' '.repeat(12)}`),
    'So far': `${spendOf(card)}${card.pull ? `, PR #${card.pull}` : ''}, on ${oneLine(card.host)}`,
    Ignored: ignoredOf(card),
    Daemon:
      toStart && card.status !== 'ended' && `None is running on this host. Start one with orchestrator ${toStart}.`,
  };
  return [
    paint('bold', `${card.repo}#${card.issue}  ${oneLine(card.title)}`),
    ...Object.entries(rows).flatMap(([label, text]) => (text ? `  ${label.padEnd(10)}${text}` : [])),
  ];
}
