import { asTheyStand, Board, readHealth, type PostedCard, type RepositoryHealth } from '@org/telemetry';
import { logDirectoryOf, type Environment } from '../environment.ts';
import { age, counted, endWithReader, json, oneLine, paint, print } from '../terminal.ts';
import { ignoredOf, spendOf, STATUSES, whyOf } from './card-words.ts';

type Daemon = ReturnType<typeof readHealth>;

const ORDER = Object.keys(STATUSES);

/** Reads only what the daemon has written down, so it is quick, and works with no daemon and no network. */
export function statusCommand(environment: Environment, asJson: boolean): number {
  endWithReader();
  for (const { what, fix } of environment.problems) process.stderr.write(`${oneLine(`${what} ${fix}`)}\n`);
  const logDirectory = logDirectoryOf(environment);
  const daemon = readHealth(logDirectory);
  const cards = asTheyStand(new Board(logDirectory).cards(), daemon).toSorted(byUrgency);
  if (asJson) print(json({ daemon: daemon ?? null, issues: cards }));
  else print([...daemonLines(daemon, logDirectory, environment.startedBy), ...boardLines(cards, daemon)].join('\n'));
  return 0;
}

/** Of two alike, the one that has stood so for longer comes first. */
function byUrgency(a: PostedCard, b: PostedCard): number {
  return ORDER.indexOf(a.status) - ORDER.indexOf(b.status) || Date.parse(a.at) - Date.parse(b.at) || a.issue - b.issue;
}

function daemonLines(daemon: Daemon, logDirectory: string, startedBy: string): string[] {
  const start = `Start one with orchestrator ${startedBy}.`;
  if (!daemon) return [`No daemon has run with its logs in ${oneLine(logDirectory)}. ${start}`];
  const { running, stopped, at, host, pid, started, repositories } = daemon;
  if (running) {
    return [
      `The daemon has been running on ${oneLine(host)} for ${age(started)} (pid ${pid}).`,
      ...repositories.map(pollLine),
    ];
  }
  const end = stopped ? `stopped ${age(stopped)} ago` : `vanished, and was last heard from ${age(at)} ago`;
  return [
    `${paint('red', 'No daemon is running.')} The last one ${end}, so this may be out of date. ${start}`,
    ...repositories.filter(({ problem }) => problem).map(pollLine),
  ];
}

function pollLine({ repo, last_poll: polled, problem }: RepositoryHealth): string {
  if (problem) return `  ${repo}: ${paint('red', 'polling fails.')} ${oneLine(problem)}`;
  return `  ${repo}: ${polled ? `polling works (noted ${age(polled)} ago)` : 'not polled from this host yet'}.`;
}

function boardLines(cards: readonly PostedCard[], daemon: Daemon): string[] {
  const open = cards.filter(({ status }) => status !== 'ended');
  const hasHosts = new Set([...open, ...(daemon ? [daemon] : [])].map(({ host }) => host)).size > 1;
  const groups = Object.entries(STATUSES).flatMap(([status, { title, style }]) => {
    const members = open.filter((card) => card.status === status);
    const heading = paint('bold', paint(style, `${title} (${members.length})`));
    return members.length === 0 ? [] : ['', heading, ...members.flatMap((card) => cardLines(card, hasHosts))];
  });
  const ended = cards.length - open.length;
  const closing = [open.length === 0 && 'No issue is under way.', ended > 0 && `${counted(ended, 'issue')} ended.`];
  return [...groups, ...(closing.some(Boolean) ? ['', closing.filter(Boolean).join(' ')] : [])];
}

function cardLines(card: PostedCard, hasHosts: boolean): string[] {
  const { repo, issue, title, stage, pull, running, park, host, at } = card;
  const facts = [
    `${stage}, ${age(running?.since ?? at)}`,
    running?.backend,
    pull && `PR #${pull}`,
    spendOf(card),
    hasHosts && `on ${host}`,
  ];
  const below = [whyOf(card), oneLine(park?.waysOut ?? ''), ignoredOf(card)];
  return [
    `  ${oneLine(`${repo}#${issue}`)}  ${oneLine(title, 100)}`,
    `      ${oneLine(facts.filter(Boolean).join(' · '))}`,
    ...below.filter(Boolean).map((line) => `      ${line}`),
  ];
}
