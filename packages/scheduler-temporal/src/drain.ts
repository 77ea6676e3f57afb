import { setTimeout as sleep } from 'node:timers/promises';
import { WorkflowNotFoundError } from '@temporalio/client';
import { DRAIN, type Roster } from './protocol.ts';
import { clientFor, CONNECT_TIMEOUT_MS, unusable, type Server } from './server.ts';

const LOOK_EVERY_MS = 1000;

/** Asks a host to finish its running agents and leave. Resolves only once it has left in good order. */
export async function drainHost(server: Server, name: string, onAsked: () => void): Promise<void> {
  const { client, connection } = clientFor(server);
  const fleet = client.workflow.getHandle(server.fleet);
  const call = <T>(request: () => Promise<T>): Promise<T | undefined> =>
    client.withDeadline(Date.now() + CONNECT_TIMEOUT_MS, request).catch((error: unknown) => {
      if (error instanceof WorkflowNotFoundError) return undefined;
      throw unusable(server, error);
    });
  const roster = async (): Promise<Roster> => ({
    hosts: [],
    departed: [],
    ...(await call(() => fleet.describe()))?.memo,
  });

  try {
    const { hosts: all } = await roster();
    const host = all.find((one) => one.name === name);
    if (!host) {
      const names = all.map((one) => one.name).toSorted();
      throw new Error(`The fleet has no host named ${name}. It has ${names.join(', ') || 'none'}.`);
    }
    await call(() => fleet.signal(DRAIN, host));
    onAsked();
    for (; ; await sleep(LOOK_EVERY_MS)) {
      const { hosts, departed } = await roster();
      if (departed.includes(host.process)) return;
      if (hosts.every(({ process }) => process !== host.process))
        throw new Error(`The fleet has lost sight of ${name}, whose agents may still be running. Look at its log.`);
    }
  } finally {
    await connection.close();
  }
}
