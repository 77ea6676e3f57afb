import { createServer } from 'node:http';
import { listenAt } from '@org/dashboard';
import { ALLOWED_ISSUE_AUTHORS, type Wake } from '@org/engine';
import { sameName } from '@org/github';
import { messageOf } from '@org/telemetry';
import type { Host } from '../host.ts';
import { newsOf, type Delivery } from './delivery.ts';
import { receiver } from './receiver.ts';
import { WEBHOOK_ADDRESS, WEBHOOK_SECRET } from './settings.ts';

/** Anybody may be able to reach the port, so what they can hold is bounded. GitHub gives up after ten seconds too. */
const TIMEOUTS = { requestTimeout: 10_000, headersTimeout: 10_000, connectionsCheckingInterval: 5000 };
const MAX_CONNECTIONS = 64;

/** Turns GitHub's deliveries into wake-ups, until the host stops. */
export async function listenForWebhooks(host: Host, wake: Wake): Promise<void> {
  const secret = host.settings.get(WEBHOOK_SECRET);
  if (!secret) return;
  const log = host.log.channel('webhooks');
  const server = createServer(
    TIMEOUTS,
    receiver(secret, log, (event, delivery) => passOn(host, wake, event, delivery)),
  );
  server.maxConnections = MAX_CONNECTIONS;
  try {
    const { hostname, port } = await listenAt(server, host.settings.get(WEBHOOK_ADDRESS));
    log.info(`Listening for webhooks at http://${hostname}:${port}/`);
  } catch (error) {
    log.warn(`Going on by polling alone (${messageOf(error)}). Set ${WEBHOOK_ADDRESS.name} to a free port.`);
    return;
  }
  server.on('error', (error) => log.warn(`A delivery was missed: ${error.message}`));
  host.signal.addEventListener('abort', () => server.close());
}

/** Gives the answer that GitHub shows in its list of deliveries. */
function passOn({ repositories }: Host, wake: Wake, event: string, delivery: Delivery): string {
  if (event === 'ping') return 'The secret is right.';
  const name = delivery.repository?.full_name ?? '';
  const repo = repositories.find(({ slug, github }) => sameName(slug, name) || sameName(github.currentSlug, name));
  if (!repo) return 'Ignored: that repository is not served here.';

  const allowed = repo.settings.get(ALLOWED_ISSUE_AUTHORS);
  const { numbers, baseMoved } = newsOf(event, delivery, { baseBranch: repo.baseBranch, allowed });
  if (numbers.length > 0) wake(repo.slug, numbers);
  if (baseMoved) wake(repo.slug, []);
  const woken = [...numbers.map((number) => `#${number}`), ...(baseMoved ? ['the base branch'] : [])];
  return woken.length > 0 ? `Looking at ${woken.join(', ')}.` : 'Left to polling.';
}
