import type { Setting } from '@org/config';
import { dashboardSettings } from './dashboard/settings.ts';
import { fleetSettings } from './fleet/settings.ts';
import { recordsSettings } from './records/settings.ts';
import { baseSettings } from './settings.ts';
import { webhooksSettings } from './webhooks/settings.ts';

export const hostSettings: readonly Setting[] = [
  ...baseSettings,
  ...recordsSettings,
  ...dashboardSettings,
  ...webhooksSettings,
  ...fleetSettings,
];
