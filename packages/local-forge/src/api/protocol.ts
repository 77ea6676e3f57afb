import { createHash } from 'node:crypto';
import type { Answer, Caller, Protocol, Received } from '../exchange.ts';
import { Refusal, type Problem } from '../model/refusal.ts';
import { Limits } from './limits.ts';
import { locate, redirect } from './redirects.ts';
import type { Reply, Services } from './route.ts';
import { matchRoute } from './routes.ts';

export const API_ROOT = '/api/v3';
const MALFORMED = Symbol('malformed');

export function apiProtocol(services: Services): Protocol {
  const limits = new Limits();
  return {
    describe(request) {
      const body = jsonOf(request);
      const write = request.method !== 'GET' && request.method !== 'HEAD';
      return { kind: 'api', path: pathOf(request), write, ...(body !== undefined && body !== MALFORMED && { body }) };
    },

    tokenOf: (authorization) => /^(?:token|bearer) (.+)$/i.exec(authorization)?.[1],

    failure: (status, message, headers) => encode({ ...failure(status, message), headers }),

    async answer(request, caller) {
      const admission = limits.admit(quotaOf(caller), services.conditions());
      const { refusal } = admission;
      const reply = refusal ? failure(refusal.status, refusal.message) : await dispatch(services, request, caller);
      const answer = withEtag(reply, request, caller);
      return { ...answer, headers: { ...answer.headers, ...admission.settle(answer.status) } };
    },
  };
}

async function dispatch(services: Services, request: Received, caller: Caller): Promise<Reply> {
  try {
    const place = locate(services, pathOf(request));
    if (place.moved) return redirect(request.method, services.apiUrl + place.path + request.url.search);
    const { route, params } = matchRoute(request.method, place.path);
    if ((route.only === 'app') !== Boolean(caller.app)) return failure(401, 'Bad credentials');
    if (route.only === 'user' && caller.installation) return failure(403, 'Resource not accessible by integration');
    const body = jsonOf(request);
    if (body === MALFORMED) return failure(400, 'Problems parsing JSON');
    const location = new URL(services.url + request.url.pathname + request.url.search);
    return await route.handle({ ...services, login: caller.login, caller, location, params, body });
  } catch (error) {
    if (error instanceof Refusal) return failure(error.status, error.summary, error.problem);
    throw error;
  }
}

function quotaOf({ login, app, installation }: Caller): string {
  if (installation) return `installation ID ${installation.id}`;
  return app ? `app ID ${app.id}` : login;
}

/** The tag covers the token, the URL and the body, but not `Link`: a page can stay the same while others follow it. */
function withEtag(reply: Reply, request: Received, { token }: Caller): Answer {
  const answer = encode(reply);
  const isRead = request.method === 'GET' && answer.status === 200;
  const url = isRead ? request.url : reply.readableAt && new URL(reply.readableAt);
  if (!url) return answer;

  const scope = JSON.stringify([token, url.pathname, url.search, reply.version]);
  const digest = createHash('sha256').update(scope).update(answer.body).digest('hex');
  const caching = { etag: `W/"${digest}"`, 'cache-control': 'private, max-age=60, s-maxage=60' };
  const unchanged = isRead && request.headers.get('if-none-match')?.includes(`"${digest}"`);
  if (unchanged) return encode({ status: 304, headers: caching });
  return { ...answer, headers: { ...answer.headers, ...caching } };
}

function failure(status: number, message: string, problem?: Problem | string): Reply {
  const details = { documentation_url: 'https://docs.github.com/rest', status: String(status) };
  return { status, body: { message, ...(problem && { errors: [problem] }), ...details } };
}

function encode({ status = 200, headers = {}, body }: Reply): Answer {
  if (body === undefined) return { status, headers, body: Buffer.alloc(0) };
  const type = { 'content-type': 'application/json; charset=utf-8' };
  return { status, headers: { ...type, ...headers }, body: Buffer.from(JSON.stringify(body)) };
}

function pathOf(request: Received): string {
  return request.url.pathname.slice(API_ROOT.length);
}

function jsonOf({ body }: Received): unknown {
  try {
    return body.length > 0 ? JSON.parse(body.toString()) : undefined;
  } catch {
    return MALFORMED;
  }
}
