import { parsedBy, setting, type Setting } from '@org/config';
import { parseAddress, type Address } from '@org/dashboard';
import * as v from 'valibot';

/** A shorter one could be guessed, and is too short to be redacted. */
const SHORTEST_SECRET = 8;

export const WEBHOOK_SECRET = setting.optional(
  {
    name: 'WEBHOOK_SECRET',
    meaning: "The secret of GitHub's webhook. With it, deliveries start work without waiting for a poll.",
    fallback: '',
    expects: `${SHORTEST_SECRET} characters or more, such as the output of: openssl rand -hex 32`,
    secret: true,
    schema: v.pipe(v.string(), v.minLength(SHORTEST_SECRET)),
  },
  'none',
);
export const WEBHOOK_ADDRESS: Setting<Address> = {
  name: 'WEBHOOK_ADDRESS',
  meaning: 'Where the daemon listens for those deliveries.',
  fallback: '127.0.0.1:4748',
  expects: 'a port, or host:port',
  needs: WEBHOOK_SECRET.name,
  schema: parsedBy(parseAddress),
};

export const webhooksSettings: readonly Setting[] = [WEBHOOK_SECRET, WEBHOOK_ADDRESS];
