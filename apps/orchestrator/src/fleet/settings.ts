import type { Setting } from '@org/config';

export const fleetSettings: readonly Setting[] = [];
