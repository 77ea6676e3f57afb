import { definePlugin, setting, type Leftover } from '@org/registry';
import { isDue, scheduleSettings } from './schedule.ts';

const QUIET = setting.seconds(
  'TERMINAL_ARTIFACT_CLEANUP_QUIET_SECONDS',
  3600,
  'Seconds for which a checkout must have lain untouched before cleanup removes it.',
);

function objection(leftover: Leftover): string | undefined {
  const { open, stages, hasReadableState, hasOpenPull, quietSeconds } = leftover;
  if (open || stages.length !== 1 || !stages[0]?.terminal) return 'not_ended';
  if (!hasReadableState) return 'state_unreadable';
  if (hasOpenPull) return 'open_pull_request';
  return quietSeconds < leftover.setting(QUIET) ? 'recently_active' : undefined;
}

export default definePlugin({
  name: 'cleanup',
  sweeps: [{ name: 'cleanup', isDue, objection }],
  settings: [...scheduleSettings, QUIET],
});
