import { DECOMPOSE } from '@org/delivery';
import { marker } from '@org/prompts';
import { plan, timestamp, type Guard } from '@org/registry';
import { eventFields, late } from './facts.ts';

/** What is still true of an issue that starts again: what was said, what was spent, and whose child it is. */
const KEPT =
  /^(rev|orchestrator_comment_ids|answered_command_ids|issue_\w+|agent_runs_used|agent_run_allowance|dev_session_retirement|parent_number|late_ancestry_\w+|late_retired_cycle_id|vouched_text)$/;

/** Reopening a cancelled issue, and removing the `rejected` that we applied, starts it again from nothing. */
export const restart: Guard = {
  name: 'late_restart',
  priority: -20,
  appliesTo: 'unlabelled',
  overrides: true,
  transitions: ['decomposing', 'implementing'],

  decide(issue) {
    const state = late(issue);
    if (!issue.open || !state.late_cancelled || !state.late_terminal_confirmed) return undefined;
    const receipt = marker(`late-restart:issue=${issue.number}:cycle=${(state.late_retired_cycle_id ?? 0) + 1}`);
    return plan()
      .comment(':repeat: This issue starts afresh.', { receipt, saveIdAs: 'pickup_comment_id' })
      .change({ unset: Object.keys(state).filter((key) => !KEPT.test(key)) })
      .set({ created_at: timestamp(issue.now) })
      .emit('late_restart', eventFields(issue))
      .goTo(issue.setting(DECOMPOSE) ? 'decomposing' : 'implementing');
  },
};
