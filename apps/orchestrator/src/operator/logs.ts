import { setTimeout as sleep } from 'node:timers/promises';
import { Board, livePath, readHealth, type LiveLine } from '@org/telemetry';
import { logDirectoryOf, type Environment } from '../environment.ts';
import { REPOS } from '../settings.ts';
import { endWithReader, indented, oneLine, paint, print } from '../terminal.ts';
import { locate, type IssueName } from './issue-name.ts';
import { LiveTail } from './live-tail.ts';

const POLL_MS = 100;
const RESULT_LINES = 10;
/** Under the time, so that no line of an agent's can pass for a step. */
const MARGIN = ' '.repeat(10);

/** Prints an issue's latest agent run and, to `follow`, all that come after it. */
export async function logsCommand(environment: Environment, name: IssueName, follow: boolean): Promise<number> {
  endWithReader();
  const logDirectory = logDirectoryOf(environment);
  const cards = new Board(logDirectory).cards();
  const served = [
    ...(environment.settings.ifValid(REPOS) ?? []).map(({ slug }) => slug),
    ...[...(readHealth(logDirectory)?.repositories ?? []), ...cards].map(({ repo }) => repo),
  ];
  const { repo, issue } = locate(name, served, cards);
  const tail = new LiveTail(livePath(logDirectory, repo, issue));
  const first = tail.read();
  print(...first.map(lineOf));

  if (first.length === 0) {
    const host = cards.find((card) => card.repo === repo && card.issue === issue)?.host;
    const advice = follow ? 'Waiting for one.' : 'Wait for one with -f, or ask orchestrator explain.';
    const where = host ? ` Its work is on ${oneLine(host)}.` : '';
    process.stderr.write(`This host has no agent run of ${repo}#${issue}.${where} ${advice}\n`);
  }
  if (!follow) return first.length > 0 ? 0 : 1;
  for (;;) {
    await sleep(POLL_MS);
    print(...tail.read().map(lineOf));
  }
}

function lineOf(line: LiveLine): string {
  return `${paint('dim', new Date(line.ts).toTimeString().slice(0, 8))}  ${textOf(line)}`;
}

function textOf(line: LiveLine): string {
  const block = (text: string): string => indented(text, MARGIN).slice(MARGIN.length);
  switch (line.kind) {
    case 'start': {
      const day = new Date(line.ts).toDateString();
      return paint('bold', oneLine(`The ${line.role} (${line.backend}) starts in ${line.stage}, ${day}`));
    }
    case 'end':
      return paint(line.exit_code === 0 ? 'green' : 'red', `The run ends with exit code ${line.exit_code}`);
    case 'tool_call':
      return paint('cyan', block(`> ${line.name ?? 'tool'}: ${line.content}`));
    case 'tool_result':
      return paint('dim', block(indented(shortened(line.content), '| ')));
    case 'assistant_message':
      return block(line.content);
    default:
      return paint('dim', block(`(${line.name ?? line.kind.replace('_', ' ')}) ${line.content}`));
  }
}

function shortened(text: string): string {
  const lines = text.trimEnd().split('\n');
  const left = lines.length - RESULT_LINES;
  return (left > 1 ? [...lines.slice(0, RESULT_LINES), `… ${left} more lines`] : lines).join('\n');
}
