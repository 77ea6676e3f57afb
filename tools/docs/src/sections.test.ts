import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { GENERATED_PAGES } from './pages.ts';
import { regenerate } from './sections.ts';

test.for(GENERATED_PAGES)('%s is what `npm run docs` would write', (path) => {
  const page = readFileSync(path, 'utf8');
  expect(page).toContain('<!-- generated: ');
  expect(regenerate(page)).toBe(page);
});
