import type { Wake } from '@org/engine';
import type { Host } from '../host.ts';

/** Turns GitHub's deliveries into wake-ups, until the host stops. */
export async function listenForWebhooks(_host: Host, _wake: Wake): Promise<void> {}
