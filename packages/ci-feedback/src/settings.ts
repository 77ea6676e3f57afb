import { setting } from '@org/registry';

export const CI_FEEDBACK = setting.flag('CI_FEEDBACK', 'on', 'Whether the ready ping waits for CI.');
export const MAX_CI_ROUNDS = setting.count('MAX_CI_ROUNDS', 3, 'Failures of CI in a row that go to the developer.');
export const CI_GRACE_SECONDS = setting.seconds(
  'CI_GRACE_SECONDS',
  30,
  'Seconds after a push for its checks to show up.',
);
export const CI_TIMEOUT = setting.seconds('CI_TIMEOUT', 7200, 'Seconds after a push for its checks to finish.', 0.1);

export const ciSettings = [CI_FEEDBACK, MAX_CI_ROUNDS, CI_GRACE_SECONDS, CI_TIMEOUT];
