import type { Setting } from '@org/config';

export const dashboardSettings: readonly Setting[] = [];
