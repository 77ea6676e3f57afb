import { join } from 'node:path';

export const GENERATED_PAGES = ['settings.md', 'workflow.md', 'commands.md'].map((name) =>
  join(import.meta.dirname, '../../../docs', name),
);
