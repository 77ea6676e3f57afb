import { inlineCode } from '@org/prompts';
import { parksEndedBy, plan, type Change, type Plan, type Resumption } from '@org/registry';
import { endsOn, UNPARK, waysOut } from './parks.ts';
import type { Repository } from './repository.ts';
import type { PendingCommand } from './snapshot/inbox.ts';
import type { Snapshot } from './snapshot/snapshot.ts';

/** `answered` must ride whatever is done about the command, so that it is answered exactly once. */
export type Answer = { readonly answered: Change } & ({ readonly plan: Plan } | { readonly resumed: Resumption });

/** Deals with the oldest command that has had no answer. If it was repeated, the newest stands for them all. */
export function answerCommand(repo: Repository, issue: Snapshot): Answer | undefined {
  const alike = issue.inbox.commands.filter(({ word }) => word === issue.inbox.commands[0]?.word);
  const command = alike.at(-1);
  if (!command) return undefined;
  const answered = { merge: { answered_command_ids: alike.map(({ message }) => message.id) } };
  const outcome = outcomeOf(repo, issue, command);
  if (typeof outcome !== 'string') return { answered, ...outcome };

  const quoted = inlineCode(`/orchestrator ${command.word} ${command.argument}`.trim());
  const next = issue.park ? waysOut(repo, issue.park) : 'To change the work, write what you want in a comment.';
  const refusal = `:grey_question: ${quoted} did nothing: ${outcome} ${next}`;
  return {
    answered,
    plan: command.message.surface === 'pull' ? plan().commentOnPull(refusal) : plan().comment(refusal),
  };
}

function outcomeOf(
  { registry }: Repository,
  issue: Snapshot,
  { word, argument, message, bare }: PendingCommand,
): { plan: Plan } | { resumed: Resumption } | string {
  const { park, state, inbox } = issue;
  const declared = registry.commands.get(word);
  if (!declared && word !== 'continue') {
    const words = ['continue', ...registry.commands.keys()].map((known) => `\`${known}\``);
    return `there is no such command. The commands are ${words.join(', ')}, each in a new comment.`;
  }
  // Beside words of guidance, `continue` adds nothing: the words are the reply.
  const hasGuidance = !bare || (park && endsOn(park, 'reply') && inbox.hasNews);
  if (!declared && hasGuidance && (!park || endsOn(park, 'reply'))) return { plan: plan() };

  if (!park) return 'this issue is not parked.';
  if (message.id < (state.park?.notice_id ?? 0)) return 'it was written before the notice above.';
  if (declared && parksEndedBy(declared).includes(park.reason)) {
    if (message.id < inbox.unreadableId)
      return 'a later comment, which may take it back, cannot be read because it holds a hidden marker of ours.';
    const result = declared.run(issue, argument);
    return typeof result === 'string' ? result : { plan: plan().change(UNPARK).followedBy(result.steps) };
  }
  if (!declared && endsOn(park, 'continue')) return { resumed: { park, by: 'continue' } };
  return `it does not apply to \`${park.reason}\`.`;
}
