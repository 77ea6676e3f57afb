import type { IncomingMessage, ServerResponse } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import type { Redact } from '@org/telemetry';
import { Hono, type MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { hasKey, keyHoldersOnly, ownPagesOnly, strictHeaders } from './guards.ts';
import type { DashboardOptions } from './options.ts';
import { Reader } from './reader.ts';
import { dataRoutes } from './routes.ts';
import { shell } from './shell.ts';

declare module 'hono' {
  interface ContextVariableMap {
    redact: Redact;
  }
}

export interface Handler {
  answer(request: IncomingMessage, response: ServerResponse): Promise<void>;
  close(): Promise<void>;
}

export function handlerFor(options: DashboardOptions, key: string): Handler {
  const { daemon, local, redact } = options;
  const reader = new Reader(options.dist, options.files);
  const app = new Hono().use(strictHeaders, uncached, ownPagesOnly(options)).route('/', shell(options.dist));

  if (daemon) {
    app.get('/healthz', (c) => {
      const health = daemon.health();
      // A probe needs no key, and so learns no repository's name.
      return c.json(hasKey(c, key) ? health : { ok: health.ok }, health.ok ? 200 : 503);
    });
    app.get('/metrics', keyHoldersOnly(key), async (c) =>
      c.body(await daemon.metrics(), 200, { 'Content-Type': 'text/plain; version=0.0.4; charset=utf-8' }),
    );
  }
  app.use('/api/*', keyHoldersOnly(key), redacted(redact)).route('/api', dataRoutes(options, reader));
  if (local) app.route('/api/local', local);

  app.notFound((c) => c.json({ error: 'There is nothing at this address.' }, 404));
  app.onError((error, c) => c.json({ error: error.message }, error instanceof HTTPException ? error.status : 500));
  return {
    // The daemon's own requests use the global classes, which must stay as they are.
    answer: getRequestListener(app.fetch, { overrideGlobalObjects: false }),
    close: () => reader.close(),
  };
}

const uncached: MiddlewareHandler = async (c, next) => {
  await next();
  c.header('Cache-Control', 'no-store');
};

/** The files are redacted as they are written. This also covers what was written before a secret was one. */
function redacted(redact: Redact): MiddlewareHandler {
  return async (c, next) => {
    c.set('redact', redact);
    await next();
    if (!c.res.headers.get('content-type')?.includes('json')) return;
    const hide = (_: string, value: unknown): unknown => (typeof value === 'string' ? redact(value) : value);
    c.res = new Response(JSON.stringify(await c.res.json(), hide), c.res);
  };
}
