import type { Effect, Plan } from '@org/registry';
import type { Card } from '@org/telemetry';
import { cardOf, type Activity } from './card.ts';
import { ClaimedIssue } from '../claimed-issue.ts';
import { Connections } from '../connect.ts';
import { decide } from '../decide.ts';
import { HostFiles } from '../host-files.ts';
import { Spool } from '../jobs/spool.ts';
import { obstacleTo } from '../obstacles.ts';
import type { RepositorySetup } from '../repository.ts';

export interface Explanation {
  readonly card: Card;
  /** What the stage is for. */
  readonly description?: string;
  /** What a daemon would do now, step by step. It is empty for an issue that waits. */
  readonly next: readonly string[];
  /** What would move an issue that waits, in Markdown. */
  readonly moves?: string;
}

type Verdict = Activity & Partial<Pick<Explanation, 'next' | 'moves'>>;

const EFFECTS: Readonly<Record<Effect['kind'], string>> = {
  comment: 'post a comment',
  push: 'push the branch',
  move_checkout: 'move the checkout to rewritten commits',
  open_pull: 'open the pull request',
  close: 'close the issue',
  discard_branch: 'remove the worktree and the branch, if all that they hold is elsewhere',
  edit_pull: "edit the pull request's description",
  close_pull: 'close the pull request',
  create_child: 'open a child issue',
  link_children: 'link the children',
  tell: 'comment on a related issue',
  save_ref: 'keep a commit under a ref',
  delete_ref: 'delete a ref of ours',
};

/** Reads an issue and decides as a pass would, but takes no claim and writes nothing. */
export async function explain(setup: RepositorySetup, number: number): Promise<Explanation> {
  const repo = await new Connections([setup]).connect(setup);
  const files = HostFiles.of(repo.hostDirectory, number, true);
  const claimed = new ClaimedIssue(repo, number, new AbortController().signal, undefined, files);
  await claimed.read();
  if (claimed.reading.record.isPull) throw new Error(`#${number} is a pull request. Ask about its issue.`);
  const { next = [], moves, ...activity } = await verdictOn(claimed);
  return { card: cardOf(claimed, activity), description: claimed.reading.stage.description, next, moves };
}

async function verdictOn(claimed: ClaimedIssue): Promise<Verdict> {
  const obstacle = await obstacleTo(claimed);
  if (obstacle)
    return { status: 'waiting', why: obstacle.why, moves: claimed.reading.record.open ? obstacle.moves : undefined };
  return runningJob(claimed) ?? nextFor(claimed);
}

function runningJob({ state, files }: ClaimedIssue): Verdict | undefined {
  const spooled = state.job && new Spool(files).read(state.job.id);
  if (spooled?.phase !== 'running') return undefined;
  const { request } = spooled;
  const why = request.kind === 'agent' ? `the ${request.role} is at work` : 'commands are running';
  return { status: 'running', why, moves: 'The end of that run. If no daemon is running, the next one repeats it.' };
}

async function nextFor(claimed: ClaimedIssue, lookAhead = 5): Promise<Verdict> {
  const due = (...next: string[]): Verdict => ({ status: 'queued', why: 'its next step is due', next });
  const { journal } = claimed.state;
  if (journal) return due(...inWords(claimed, journal));
  const { action, changes } = await decide(claimed);
  // A step that changes only the state, such as lifting an answered park, is taken in memory to see what follows it.
  if (
    action.kind === 'plan' &&
    lookAhead > 0 &&
    !action.steps.to &&
    !action.terms.park &&
    action.steps.effects.length === 0
  ) {
    claimed.stage([...changes, ...action.terms.records, ...action.steps.changes]);
    return nextFor(claimed, lookAhead - 1);
  }
  if (action.kind === 'plan') return due(...inWords(claimed, action.steps, action.terms.park?.reason));
  if (action.kind === 'launch') {
    const { request } = action;
    return request.kind === 'agent'
      ? due(`${request.resume ? 'resume' : 'start'} the ${request.role} (${request.spec})`)
      : due(...request.commands.map((command) => `run ${claimed.repo.redact(command)}`));
  }
  const verdict = { status: action.onPerson ? 'needs_you' : 'waiting', why: action.why } as const;
  const { park, status } = cardOf(claimed, verdict);
  const timer = action.until && (action.until === 'soon' ? 'shortly' : `at ${new Date(action.until).toISOString()}`);
  const byItself = timer ? `It is looked at again ${timer}.` : 'A change to it, its pull request or its relatives.';
  return { ...verdict, moves: status === 'ended' ? undefined : park?.waysOut || action.moves || byItself };
}

function inWords({ reading }: ClaimedIssue, { effects, to }: Plan['steps'], park?: string): string[] {
  const steps = [
    ...effects.map(({ kind }) => EFFECTS[kind]),
    ...(park ? [`park as ${park}`] : []),
    ...(to ? [`move to ${to === true ? reading.stage.next : to}`] : []),
  ];
  return steps.length > 0 ? steps : ['update its state, and decide again'];
}
