import type { Setting } from '@org/config';

export const recordsSettings: readonly Setting[] = [];
