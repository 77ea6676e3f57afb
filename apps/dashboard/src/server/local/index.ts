import { Hono } from 'hono';

export function localRoutes(): Hono {
  return new Hono();
}
