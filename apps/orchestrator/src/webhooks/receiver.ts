import type { IncomingMessage, RequestListener } from 'node:http';
import { verify } from '@octokit/webhooks-methods';
import type { Log } from '@org/telemetry';
import * as v from 'valibot';
import { delivery, type Delivery } from './delivery.ts';
import { WEBHOOK_SECRET } from './settings.ts';

const MAX_BODY_BYTES = 2 * 2 ** 20;
const WARN_EVERY_MS = 3_600_000;

type Answer = readonly [status: number, text: string];
type Accept = (event: string, delivery: Delivery) => string;

/** Answers requests, and hands on those that are signed with the secret. */
export function receiver(secret: string, log: Log, accept: Accept): RequestListener {
  let warnedAt = -Infinity;
  const refuse = (): Answer => {
    if (Date.now() - warnedAt > WARN_EVERY_MS) {
      warnedAt = Date.now();
      log.warn(`A delivery's signature is wrong. Check that the webhook's secret on GitHub is ${WEBHOOK_SECRET.name}.`);
    }
    return [401, 'The signature is missing or wrong.'];
  };

  const answer = async (request: IncomingMessage): Promise<Answer> => {
    if (request.method !== 'POST') return [405, "This address takes GitHub's webhook deliveries, by POST."];
    const body = await bodyOf(request);
    if (body === undefined) return [413, `A delivery may have ${MAX_BODY_BYTES} bytes. Polling will find the change.`];
    const signature = request.headers['x-hub-signature-256'];
    if (!body || !signature || !(await verify(secret, body, String(signature)))) return refuse();
    // A new webhook sends a form unless it is told otherwise.
    const json = body.startsWith('payload=') ? new URLSearchParams(body).get('payload') : body;
    const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), delivery), json);
    if (!parsed.success) return [400, "That is not one of GitHub's events."];
    return [200, accept(String(request.headers['x-github-event']), parsed.output)];
  };

  return (request, response) => {
    answer(request).then(
      ([status, said]) => {
        log.debug(`${status} ${said}`);
        response.writeHead(status, { 'content-type': 'text/plain', connection: 'close' }).end(`${said}\n`);
      },
      // The sender has hung up.
      () => response.destroy(),
    );
  };
}

/** Nothing, as soon as it is known to be over the limit. */
async function bodyOf(request: IncomingMessage): Promise<string | undefined> {
  if (Number(request.headers['content-length']) > MAX_BODY_BYTES) return undefined;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > MAX_BODY_BYTES) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
