import { readFileSync, writeFileSync } from 'node:fs';
import { GENERATED_PAGES } from './pages.ts';
import { regenerate } from './sections.ts';

for (const path of GENERATED_PAGES) writeFileSync(path, regenerate(readFileSync(path, 'utf8')));
