import { setTimeout as sleep } from 'node:timers/promises';
import { WorkflowNotFoundError } from '@temporalio/client';
import { DRAIN, type Identity } from './protocol.ts';
import { clientFor, CONNECT_TIMEOUT_MS, unusable, type Server } from './server.ts';

const LOOK_EVERY_MS = 1000;

/** Asks a host to finish its running agents and leave. Resolves once it has left. */
export async function drainHost(server: Server, name: string, onAsked: () => void): Promise<void> {
  const { client, connection } = clientFor(server);
  const fleet = client.workflow.getHandle(server.fleet);
  const call = <T>(request: () => Promise<T>): Promise<T | undefined> =>
    client.withDeadline(Date.now() + CONNECT_TIMEOUT_MS, request).catch((error: unknown) => {
      if (error instanceof WorkflowNotFoundError) return undefined;
      throw unusable(server, error);
    });
  const hosts = async (): Promise<Identity[]> =>
    ((await call(() => fleet.describe()))?.memo?.['hosts'] ?? []) as Identity[];

  try {
    const all = await hosts();
    const host = all.find((one) => one.name === name);
    if (!host) {
      const names = all.map((one) => one.name).toSorted();
      throw new Error(`The fleet has no host named ${name}. It has ${names.join(', ') || 'none'}.`);
    }
    await call(() => fleet.signal(DRAIN, host));
    onAsked();
    while ((await hosts()).some(({ process }) => process === host.process)) await sleep(LOOK_EVERY_MS);
  } finally {
    await connection.close();
  }
}
