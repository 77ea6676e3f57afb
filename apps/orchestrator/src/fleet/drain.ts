import { redactor } from '@org/telemetry';
import { loadEnvironment } from '../environment.ts';
import { refuseOver } from '../refusals.ts';
import { HOST_NAME } from '../settings.ts';
import { print } from '../terminal.ts';
import { loadTemporal } from './sdk.ts';
import { serverIn } from './server.ts';
import { fleetSettings } from './settings.ts';

/** Needs only the fleet's settings, so it can be run from any machine. */
export async function drainCommand(named: string | undefined): Promise<number> {
  const { settings, problems } = loadEnvironment();
  refuseOver([...problems, ...settings.problems([...fleetSettings, HOST_NAME])]);
  const server = serverIn(settings);
  if (!server) throw new Error('Only a host of a fleet can be drained, and TEMPORAL_ADDRESS is not set.');

  const name = named ?? settings.get(HOST_NAME);
  const { drainHost } = await loadTemporal();
  await drainHost(server, name, () => print(`Waiting for the agents on ${name} to finish.`)).catch((error: Error) => {
    throw new Error(redactor([server.apiKey ?? []].flat())(error.message));
  });
  print(`${name} has left the fleet.`);
  return 0;
}
