import { sameName, type Account, type Comment, type IssueEvent, type IssueRecord } from '@org/github';
import { carriesOurMarker, sha256 } from '@org/prompts';
import { plan, wait, type Park } from '@org/registry';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { NotYet } from '../not-yet.ts';
import { UNPARK } from '../parks.ts';
import { isAllowed, isSelf, isTrusted, type Repository } from '../repository.ts';
import { bareSpelling } from '../snapshot/labels.ts';
import { parkOf, type EngineFacts } from '../state.ts';
import { only, type Step } from '../step.ts';

const EVENT_LAG_MS = 60_000;
const REASON = 'outsider_edit';

export const outsiderParks: Readonly<Record<string, Park>> = {
  [REASON]: {
    summary:
      'This issue is by somebody outside the allowlist, and its text may have changed since it was cleared for work.',
    remedy: 'Read its title and body as they are now. If agents should act on them, say so.',
    endsOn: ['reply', 'continue'],
    beforeRun: true,
  },
};

function isInsider(repo: Repository, account: Account): boolean {
  return isAllowed(repo, account) || isSelf(repo, account);
}

/** Whether the issue's workflow label counts. Issue templates apply labels in their author's name, whoever that is. */
export async function labelCounts(claimed: ClaimedIssue): Promise<boolean> {
  const { repo, reading, writes } = claimed;
  const { record, stage } = reading;
  if (!stage.label) return isAllowed(repo, record.author) || claimed.hasState;
  // A repository may have an `in_review` of its own, and ours never comes without a state.
  const opens = stage.traits.converses ? record.open : bareSpelling(stage.label) !== undefined;
  if (!claimed.hasState && !claimed.damage && !opens) return false;
  return sameName(writes.expected.label?.name ?? '', stage.label) || isVouchedFor(repo, record, stage.label);
}

/** Whether the issue is an insider's, or an insider applied the label. */
export async function isVouchedFor(repo: Repository, record: IssueRecord, applies: string): Promise<boolean> {
  if (isInsider(repo, record.author)) return true;
  const names = [applies, bareSpelling(applies) ?? ''];
  const events = (await repo.github.events(record.number)).filter(({ event }) => event === 'labeled');
  // A renamed label keeps its old name in events.
  const [applied] = names.flatMap((name) => events.findLast(({ label = '' }) => sameName(label, name)) ?? []);
  const isRecent = repo.github.client.serverNow() - record.updatedAt < EVENT_LAG_MS;
  if (!applied && isRecent) throw new NotYet('it does not show yet who applied the label');
  return applied !== undefined && isInsider(repo, applied.actor);
}

/** Keeps agents from acting on an outsider's words that no trusted person has seen. No edit of theirs lifts a park. */
export async function vetOutsidersText(claimed: ClaimedIssue): Promise<Step | undefined> {
  const { repo, reading, state } = claimed;
  const { record, stage, comments } = reading;
  if (!stage.label || isInsider(repo, record.author)) return undefined;
  const text = sha256(`${record.title}\0${record.body}`);
  const isVouched = state.vouched_text === text;
  const reason = parkOf(state);
  if (isVouched && reason !== REASON) return undefined;

  const vouch = plan().set<EngineFacts>({ vouched_text: text });
  const ask = plan().set<EngineFacts>({ unvouched_text: text }).park(REASON);
  const replies = peoplesComments(claimed, comments).filter(({ id }) => id > (state.park?.notice_id ?? 0));
  const unanswered = only(wait(`parked as ${reason}`));
  if (reason !== REASON) {
    if (state.vouched_text === undefined && (await isUntouched(claimed))) return only(vouch);
    // The question comes once a person has ended that park, and before anything runs.
    if (awaitsPerson(claimed)) return replies.length === 0 ? unanswered : undefined;
    return only(ask);
  }

  // After a further edit nobody can say which text a reply is about, so the question is asked again.
  const isAskedAbout = state.unvouched_text === text;
  if (replies.length === 0)
    return isAskedAbout || !state.unvouched_text ? unanswered : only(plan().change({ unset: ['unvouched_text'] }));
  return only(isAskedAbout || isVouched ? vouch : ask, UNPARK, {
    merge: { answered_command_ids: replies.map(({ id }) => id) },
  });
}

function peoplesComments({ repo, state }: ClaimedIssue, comments: readonly Comment[]): Comment[] {
  const ours = new Set(state.orchestrator_comment_ids);
  return comments.filter(({ id, author, body }) => !ours.has(id) && !carriesOurMarker(body) && isTrusted(repo, author));
}

/** Whether a park stands that is never retried by itself. */
function awaitsPerson({ repo, state, reading }: ClaimedIssue): boolean {
  const park = repo.registry.parks.get(parkOf(state) ?? '');
  const { stage, until } = state.park ?? {};
  return park !== undefined && stage === reading.stage.name && !park.retries && !park.heals && !until;
}

/** GitHub does not say when a body was edited. It is as it was cleared if nothing came after a trusted person's word. */
async function isUntouched(claimed: ClaimedIssue): Promise<boolean> {
  const { repo, reading, number, state } = claimed;
  // Our own labels and comments may have covered up an edit since.
  if (state.adopted_at) return false;
  const clears = ({ actor, event, label = '' }: IssueEvent): boolean =>
    event === 'labeled' && isAllowed(repo, actor) && repo.registry.stageOf(label) !== undefined;
  const events = (await repo.github.events(number)).filter(clears);
  return [...events, ...peoplesComments(claimed, reading.comments)].some(
    ({ createdAt }) => createdAt >= reading.record.updatedAt - 1000,
  );
}
