import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Hono } from 'hono';

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>orchestrator</title>
<link rel="icon" href="icon.svg">
<link rel="stylesheet" href="app.css">
<script type="module" src="app.js"></script>
<body><noscript>The dashboard needs JavaScript. In a terminal, try: orchestrator status</noscript></body>
</html>`;

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
<rect width="32" height="32" rx="8" fill="#4f5bd5"/>
<path d="M9 14v8M16 9v13M23 17v5" stroke="#fff" stroke-width="4" stroke-linecap="round"/>
</svg>`;

/** The page and its assets. They hold no data, so they need no key. */
export function shell(dist: string): Hono {
  const built = (name: string): Promise<string> => readFile(join(dist, 'dashboard', name), 'utf8');
  const typed = (type: string): Record<string, string> => ({ 'Content-Type': `${type}; charset=utf-8` });
  return new Hono()
    .get('/', (c) => c.html(PAGE))
    .get('/icon.svg', (c) => c.body(ICON, 200, typed('image/svg+xml')))
    .get('/app.js', async (c) => c.body(await built('app.js'), 200, typed('text/javascript')))
    .get('/app.css', async (c) => c.body(await built('app.css'), 200, typed('text/css')));
}
