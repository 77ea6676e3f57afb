import { sameName, type Account, type IssueEvent } from '@org/github';
import { sha256 } from '@org/prompts';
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
  const { repo, reading, writes, number } = claimed;
  const { record, stage } = reading;
  if (!stage.label) return isAllowed(repo, record.author);
  // A repository may have an `in_review` of its own, and ours never comes without a state.
  if (!claimed.hasState && !claimed.damage && !bareSpelling(stage.label)) return false;
  if (isInsider(repo, record.author) || sameName(writes.expected.label?.name ?? '', stage.label)) return true;

  const names = [stage.label, bareSpelling(stage.label) ?? ''];
  const events = (await repo.github.events(number)).filter(({ event }) => event === 'labeled');
  // A renamed label keeps its old name in events.
  const [applied] = names.flatMap((name) => events.findLast(({ label = '' }) => sameName(label, name)) ?? []);
  const isRecent = repo.github.client.serverNow() - record.updatedAt < EVENT_LAG_MS;
  if (!applied && isRecent) throw new NotYet('it does not show yet who applied the label');
  return applied !== undefined && isInsider(repo, applied.actor);
}

/** Keeps agents from acting on an outsider's words that no trusted person has seen. */
export async function vetOutsidersText(claimed: ClaimedIssue): Promise<Step | undefined> {
  const { repo, reading, state } = claimed;
  const { record, stage, comments } = reading;
  if (!stage.label || isInsider(repo, record.author)) return undefined;
  const text = sha256(`${record.title}\0${record.body}`);
  const isParked = parkOf(state) === REASON;
  if (state.vouched_text === text) return isParked ? only(plan().change(UNPARK)) : undefined;

  const vouch = plan().set<EngineFacts>({ vouched_text: text });
  const ask = plan().set<EngineFacts>({ unvouched_text: text }).park(REASON);
  if (!isParked) return only(state.vouched_text === undefined && (await isUntouched(claimed)) ? vouch : ask);

  const ours = new Set(state.orchestrator_comment_ids);
  const replies = comments.filter(
    ({ id, author }) => id > (state.park?.notice_id ?? 0) && !ours.has(id) && isTrusted(repo, author),
  );
  if (replies.length === 0) return only(wait(`parked as ${REASON}`));
  // An edit after the notice may also have come after the reply, so the question is asked again.
  return only(state.unvouched_text === text ? vouch : ask, UNPARK, {
    merge: { answered_command_ids: replies.map(({ id }) => id) },
  });
}

/** GitHub does not say when a body was edited. It is as it was cleared if an insider was the last to touch the issue. */
async function isUntouched({ repo, reading, number }: ClaimedIssue): Promise<boolean> {
  const events = await repo.github.events(number);
  const byInsider = ({ actor, event }: IssueEvent): boolean => event === 'labeled' && isInsider(repo, actor);
  const comments = reading.comments.filter(({ author }) => isInsider(repo, author));
  return [...events.filter(byInsider), ...comments].some(
    ({ createdAt }) => createdAt >= reading.record.updatedAt - 1000,
  );
}
