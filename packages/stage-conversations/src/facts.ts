import { fact, type FactsOf, type Issue } from '@org/registry';
import * as v from 'valibot';

export const conversationFacts = {
  /** Stands from a conversation's first run until work begins. It found the unpushed commits up to `tip`, and the `loose` files. */
  conversation: v.object({
    stage: v.picklist(['question', 'discussion']),
    tip: v.optional(fact.sha),
    loose: v.optional(fact.hash),
  }),
  question_agent: fact.text,
  question_session_id: fact.sessionId,
  last_question_at: fact.time,
  question_closed_at: fact.time,
  discussion_agent: fact.text,
  discussion_session_id: fact.sessionId,
  last_discussion_at: fact.time,
};

export type ConversationFacts = FactsOf<typeof conversationFacts>;

export function factsOf({ state }: Issue): ConversationFacts {
  return state as ConversationFacts;
}
