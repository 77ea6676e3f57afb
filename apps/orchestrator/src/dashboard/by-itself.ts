import { once } from 'node:events';
import { keyIn, linkTo, parseAddress, type Address, type Dashboard } from '@org/dashboard';
import { Registry } from '@org/registry';
import { messageOf } from '@org/telemetry';
import { loadEnvironment, logDirectoryOf } from '../environment.ts';
import { redactorFor } from '../host.ts';
import { builtInPlugins } from '../plugins.ts';
import { UsageError } from '../refusals.ts';
import { print } from '../terminal.ts';
import { openDashboard } from './open.ts';
import { DASHBOARD_ADDRESS, DASHBOARD_TOKEN, DEFAULT_ADDRESS } from './settings.ts';

/** Serves the dashboard from the files alone, until a signal comes. */
export async function dashboardCommand(asked: string | undefined): Promise<number> {
  const environment = loadEnvironment();
  const { settings } = environment;
  const address = asked === undefined ? settings.get(DASHBOARD_ADDRESS) || parseAddress(DEFAULT_ADDRESS) : given(asked);
  const registry = new Registry(builtInPlugins);
  const redact = redactorFor(settings, []);
  const open = (at: Address): Promise<Dashboard> =>
    openDashboard({ ...environment, registry, redact, log: console }, at);

  const dashboard = await open(address).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EADDRINUSE') throw error;
    if (asked !== undefined) throw new Error(`Port ${address.port} is in use. Name another, or 0 for any free one.`);
    console.warn(`Port ${address.port} is in use, perhaps by the daemon, so this dashboard takes another.`);
    return open({ ...address, port: 0 });
  });
  const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  print(`The dashboard is at ${dashboard.link}`, `It shows ${logDirectoryOf(environment)}. Ctrl-C stops it.`);
  await stopped;
  await dashboard.close();
  return 0;
}

export function linkCommand(asked: string | undefined): number {
  const environment = loadEnvironment();
  const { settings } = environment;
  const address = asked === undefined ? settings.get(DASHBOARD_ADDRESS) : given(asked);
  if (!address) throw new Error(`${DASHBOARD_ADDRESS.name} is off. Without --link, this command serves one itself.`);
  if (address.port === 0)
    throw new Error('The port is chosen at each start, so give the one in the log with --address.');
  const key = settings.get(DASHBOARD_TOKEN) === undefined ? keyIn(logDirectoryOf(environment)) : undefined;
  print(linkTo(address, key));
  return 0;
}

function given(text: string): Address {
  try {
    return parseAddress(text);
  } catch (error) {
    throw new UsageError(`--address is "${text}": ${messageOf(error)}.`);
  }
}
