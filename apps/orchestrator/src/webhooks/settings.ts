import type { Setting } from '@org/config';

export const webhooksSettings: readonly Setting[] = [];
