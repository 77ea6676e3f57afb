import { redactor } from '@org/telemetry';
import { loadEnvironment } from '../environment.ts';
import { describeProblems } from '../preflight.ts';
import { HOST_NAME } from '../settings.ts';
import { loadTemporal } from './sdk.ts';
import { serverIn } from './server.ts';
import { fleetSettings } from './settings.ts';

/** Needs only the fleet's settings, so it can be run from any machine. */
export async function drainCommand(named: string | undefined): Promise<number> {
  const { settings, problems: inFile } = loadEnvironment();
  const problems = [...inFile, ...settings.problems([...fleetSettings, HOST_NAME])];
  if (problems.length > 0) {
    process.stderr.write(describeProblems(problems));
    return 1;
  }
  const server = serverIn(settings);
  if (!server) throw new Error('Only a host of a fleet can be drained, and TEMPORAL_ADDRESS is not set.');

  const name = named ?? settings.get(HOST_NAME);
  const { drainHost } = await loadTemporal();
  const sayAsked = (): void => void process.stdout.write(`Waiting for the agents on ${name} to finish.\n`);
  await drainHost(server, name, sayAsked).catch((error: Error) => {
    throw new Error(redactor([server.apiKey ?? []].flat())(error.message));
  });
  process.stdout.write(`${name} has left the fleet.\n`);
  return 0;
}
