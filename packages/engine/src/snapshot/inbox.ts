import { createHash } from 'node:crypto';
import { isPlanOnly } from '@org/delivery';
import type { Comment, IssueRecord, Review } from '@org/github';
import { carriesOurMarker, commandsIn, sha256, type CommandLine } from '@org/prompts';
import type { Change, Inbox, Message, Surface } from '@org/registry';
import { isSelf, isTrusted, type Repository } from '../repository.ts';
import type { EngineState } from '../state.ts';
import { isEditedSinceRead, textsOf } from './read-texts.ts';
import type { PullReading, Reading } from './reading.ts';

/** Commands whose bare form is left out of the requirements hash. */
const UNHASHED_COMMAND = /^\/orchestrator[ \t]+(continue|(add-agent-runs|authorize-oversized)([ \t]+.*)?)$/i;

export interface PendingCommand extends CommandLine {
  readonly message: Message;
  /** Whether the comment says nothing else. */
  readonly bare: boolean;
}

/** The inbox with the part that only the engine acts on. */
export interface FullInbox extends Inbox {
  /** Commands that have had no answer, oldest first. */
  readonly commands: readonly PendingCommand[];
  /** The last comment on the issue that the pinned requirements cover. */
  readonly baselineId: number;
  /** The last trusted comment that is not known to be ours, and that a marker in it keeps from being read. */
  readonly unreadableId: number;
  /** Names `unread` and any edit. */
  readonly digest: string;
  /** Whether there is input that has not had its chance to move the issue yet. */
  readonly hasNews: boolean;
  /** Marks `unread` and any edit as read. */
  readonly markRead: Change;
}

/** One place where people write, with what is unread there and the change that marks it read. */
interface Tray {
  readonly all: readonly Message[];
  readonly unread: readonly Message[];
  readonly markRead: Change;
}

/** The one owner of the question "which trusted input is unread?". Cursors only ever pass what a reading showed. */
export function readInbox(repo: Repository, reading: Reading, state: EngineState): FullInbox {
  const ourIds = new Set(state.orchestrator_comment_ids);
  const isTheirs = ({ id, author }: Comment): boolean => isTrusted(repo, author) && !ourIds.has(id);
  const isInput = (comment: Comment): boolean => isTheirs(comment) && !carriesOurMarker(comment.body);

  const said = reading.comments.filter(isInput);
  const thread = cursorTray('issue', said, 'last_action_comment_id', state);
  const conversation = cursorTray('pull', reading.pull?.comments.filter(isInput) ?? [], 'pr_last_comment_id', state);
  const reviews = reviewTray(repo, reading.pull, state);
  const { takesFeedback, converses, delivering } = reading.stage.traits;
  // What people said of a plan is for the developer who builds it, and no feedback on the finished work.
  const readsPull = takesFeedback || (delivering && isPlanOnly({ ...reading, state }));
  const trays = readsPull ? [thread, conversation, reviews] : [thread];
  const unread = trays.flatMap((tray) => tray.unread.filter(saysSomething)).toSorted((a, b) => a.at - b.at);

  const onPull = readsPull ? [...conversation.all, ...reviews.all] : [];

  const hashes = hashesFrom(reading.record, said, said.length - thread.unread.length);
  const hash = hashes.at(-1) ?? '';
  const pinned = state.user_content_hash;
  const edited = pinned !== undefined && !hashes.includes(pinned);
  const answered =
    state.resuming?.stage === reading.stage.name
      ? state.resuming
      : state.awaiting_human && { notice_id: state.park?.notice_id };
  // What was written before a park's notice is no answer to it.
  const areReplies = (messages: readonly Message[]): boolean =>
    !!answered && messages.every(({ id }) => id > (answered.notice_id ?? 0));
  const drift =
    edited ||
    (pinned !== undefined &&
      pinned !== hash &&
      unread.length > 0 &&
      !takesFeedback &&
      !converses &&
      !areReplies(unread));
  const requirements = drift ? hash : (state.requirements_revision ?? pinned ?? hash);

  const baseline = { set: { user_content_hash: hash, requirements_revision: requirements } };

  const digest = sha256(JSON.stringify([edited && hash, unread.map(({ surface, id, body }) => [surface, id, body])]));
  const ours = reading.comments.filter(({ id, author }) => ourIds.has(id) && isSelf(repo, author));
  const earlier = thread.all.filter((message) => !thread.unread.includes(message) && saysSomething(message));
  return {
    thread: [...earlier, ...ours.map((comment) => messageOf('issue', comment))].toSorted((a, b) => a.id - b.id),
    unread,
    all: [thread, conversation, reviews].flatMap((tray) => tray.all.filter(saysSomething)),
    edited,
    drift,
    requirements,
    baseline,
    markAnswered: {
      unset: ['resuming'],
      ...(!edited && areReplies(thread.unread) && { ...baseline, ...thread.markRead }),
    },
    digest,
    hasNews: ((edited && !converses) || unread.length > 0) && digest !== state.tried_input,
    baselineId: thread.unread[hashes.indexOf(pinned ?? '') - 1]?.id ?? 0,
    unreadableId: highestId(reading.comments.filter((comment) => isTheirs(comment) && !isInput(comment))),
    markRead: {
      set: { ...baseline.set, ...(onPull.length > 0 && { read_pull_texts: textsOf(onPull) }) },
      raise: Object.fromEntries(trays.flatMap((tray) => Object.entries(tray.markRead.raise ?? {}))),
      merge: readsPull ? reviews.markRead.merge : undefined,
    },
    commands: [...thread.unread, ...conversation.unread]
      .filter(({ id }) => !state.answered_command_ids?.includes(id))
      .flatMap(pendingCommand)
      .toSorted((a, b) => a.message.id - b.message.id),
  };
}

/**
 * The requirements hash with the first `read` comments, and then with each further one. If the pinned hash is among
 * them, comments have only been added since.
 */
function hashesFrom({ title, body }: IssueRecord, comments: readonly Comment[], read: number): string[] {
  const hash = createHash('sha256').update(`${title}\0${body}`);
  const hashes: string[] = [];
  for (const [index, comment] of comments.entries()) {
    if (index >= read) hashes.push(hash.copy().digest('hex'));
    if (!UNHASHED_COMMAND.test(comment.body.trim())) hash.update(`\0${comment.body}`);
  }
  return [...hashes, hash.digest('hex')];
}

function cursorTray(
  surface: Surface,
  comments: readonly Comment[],
  cursor: 'last_action_comment_id' | 'pr_last_comment_id',
  state: EngineState,
): Tray {
  const all = comments.map((comment) => messageOf(surface, comment));
  return {
    all,
    unread: all.filter((message) => message.id > (state[cursor] ?? 0) || isEditedSinceRead(message, state)),
    markRead: { raise: { [cursor]: highestId(all) } },
  };
}

/** A review keeps the id of its draft, so one submitted late can be below the cursor. Reviews are remembered by id. */
function reviewTray(repo: Repository, pull: PullReading | undefined, state: EngineState): Tray {
  const trusted = pull?.reviews.filter(({ author }) => isTrusted(repo, author)) ?? [];
  const submitted = new Map(trusted.filter(({ submittedAt }) => submittedAt).map((review) => [review.id, review]));
  const isNew = ({ id }: Review): boolean =>
    state.read_review_ids ? !state.read_review_ids.includes(id) : id > (state.pr_last_review_summary_id ?? 0);

  const summaries = [...submitted.values()]
    .filter(({ state: verdict, body }) => body.trim() && (verdict === 'CHANGES_REQUESTED' || verdict === 'COMMENTED'))
    .map((review) => ({
      message: messageOf('review', { ...review, createdAt: review.submittedAt ?? 0 }),
      unread: isNew(review),
    }));
  const inline = (pull?.inline ?? [])
    .filter(({ author, reviewId }) => isTrusted(repo, author) && (!reviewId || submitted.has(reviewId)))
    .map(({ path, line, hunk, reviewId = 0, ...comment }) => {
      const review = submitted.get(reviewId);
      return {
        message: { ...messageOf('inline', comment), place: { path, line, hunk } },
        unread: comment.id > (state.pr_last_review_comment_id ?? 0) || (review !== undefined && isNew(review)),
      };
    });

  const entries = [...summaries, ...inline];
  return {
    all: entries.map(({ message }) => message),
    unread: entries
      .filter(({ message, unread }) => unread || isEditedSinceRead(message, state))
      .map(({ message }) => message),
    markRead: {
      raise: {
        pr_last_review_summary_id: highestId([...submitted.values()]),
        pr_last_review_comment_id: highestId(inline.map(({ message }) => message)),
      },
      merge: { read_review_ids: [...submitted.keys()] },
    },
  };
}

function messageOf(surface: Surface, { id, author, body, createdAt }: Omit<Comment, 'updatedAt'>): Message {
  return { surface, id, author: author.login, body, at: createdAt };
}

function pendingCommand(message: Message): PendingCommand[] {
  const { last, bare } = commandsIn(message.body);
  return last ? [{ ...last, message, bare }] : [];
}

function saysSomething({ surface, body }: Message): boolean {
  return surface === 'inline' || surface === 'review' || !commandsIn(body).bare;
}

function highestId(items: readonly { readonly id: number }[]): number {
  return items.reduce((highest, { id }) => Math.max(highest, id), 0);
}
