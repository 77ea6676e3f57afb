import type { EventRecord, PluginFactory, Sink } from 'orchestrator/plugin';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

function parseWebhook(text: string): URL {
  const url = new URL(text);
  const isPrivate = url.protocol === 'https:' || (url.protocol === 'http:' && LOOPBACK.test(url.hostname));
  if (!isPrivate || url.username || url.password) throw new Error('not a webhook');
  return url;
}

/** Slack makes links and mentions of `<…>`, and its look-alikes make mentions of a bare `@channel`. */
function plain(text: string): string {
  return text
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('@', '@\u200b')
    .replaceAll(/\s+/g, ' ');
}

function newsOf({ event, reason, pr_number: pull }: EventRecord): string | undefined {
  if (event === 'park_awaiting_human') return `is parked as ${String(reason)}`;
  return event === 'ready_ping' ? `is ready to merge, as pull request #${String(pull)}` : undefined;
}

/** The errors of `fetch` can quote the address, so only their kind is passed on. */
function kindOf(error: unknown): string {
  const { name, cause } = error as Error & { cause?: { code?: string } };
  return cause?.code ?? name;
}

export default (({ parsedBy, setting }) => {
  const WEBHOOK = setting.optional(
    {
      name: 'SLACK_WEBHOOK_URL',
      meaning: 'The incoming webhook that is told of parks and pings.',
      expects: 'an https address with no user name or password in it',
      fallback: '',
      secret: true,
      schema: parsedBy(parseWebhook),
    },
    'none',
  );
  const TIMEOUT = setting.seconds('SLACK_TIMEOUT', 4, 'Seconds that the webhook may take to answer.', 0.1);

  const notify: Sink = async (record, context) => {
    const [news, webhook] = [newsOf(record), context.setting(WEBHOOK)];
    if (!news || !webhook) return;
    const lines = [`${record.repo}#${record.issue} ${news}.`, context.title ?? [], context.url].flat();
    const response = await fetch(webhook, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ text: lines.map(plain).join('\n'), mrkdwn: false, unfurl_links: false }),
      redirect: 'manual',
      signal: AbortSignal.timeout(Math.ceil(context.setting(TIMEOUT) * 1000)),
    }).catch((error: unknown) => {
      throw new Error(`${WEBHOOK.name} did not answer (${kindOf(error)}).`);
    });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`${WEBHOOK.name} answered with status ${response.status}.`);
  };

  return { name: 'slack-notifier', settings: [WEBHOOK, TIMEOUT], sinks: [notify] };
}) satisfies PluginFactory;
