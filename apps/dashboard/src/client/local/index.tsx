import type { Extension } from '../extension.ts';

export const local: Extension = {};
