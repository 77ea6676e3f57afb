import { Settings } from '@org/config';
import type { Observer, RepositorySetup } from '@org/engine';
import { Registry } from '@org/registry';
import type { Log, Redact } from '@org/telemetry';
import { serverOfRemote } from '../clones.ts';
import { connect } from '../connections.ts';
import type { Environment } from '../environment.ts';
import { redactorFor } from '../host.ts';
import { preflight, type Preflight } from '../preflight.ts';
import { GITHUB_API_URL, GITHUB_SERVER_URL } from '../settings.ts';

const ADDRESSES = [GITHUB_API_URL, GITHUB_SERVER_URL];

const nothing = (): void => {};
export const silence: Log = {
  debug: nothing,
  info: nothing,
  warn: nothing,
  error: nothing,
  channel: () => silence,
  about: () => silence,
};
const unobserved: Observer = {
  show: nothing,
  drop: nothing,
  polled: nothing,
  watch: () => ({ event: nothing, end: () => ({}) }),
};

export interface Inspection extends Preflight {
  readonly registry: Registry;
  /** The host's. Here and in `repositories`, a bad value has given way to its default. */
  readonly settings: Settings;
  /** Those that have a login, and none while it is in doubt where their tokens would go. */
  readonly repositories: readonly RepositorySetup[];
  readonly redact: Redact;
}

/** The product put together for looking only: it keeps no records, and gets as far as faulty settings allow. */
export async function inspect(environment: Environment): Promise<Inspection> {
  const found = await preflight(environment);
  const registry = new Registry(found.plugins);
  const usable = (given: Settings): Settings => {
    const bad = [...registry.settings.values()].filter((one) => given.problems([one]).length > 0);
    return new Settings({ ...given.variables, ...Object.fromEntries(bad.map(({ name }) => [name, undefined])) });
  };
  const settings = usable(environment.settings);
  const redact = redactorFor(environment.settings, found.targets, found.plugins);
  const shared = { registry, redact, log: silence, observer: unobserved };
  const targets = found.targets.map((target) => ({ ...target, settings: usable(target.settings) }));
  const isKnown = await isServerKnown(environment, found);
  const repositories = isKnown ? connect(targets, shared, { ...environment, settings }) : [];
  return { ...found, registry, settings, repositories, redact };
}

/** A line that is misspelt or unreadable may be the one that names a company's server. */
async function isServerKnown({ settings }: Environment, { problems, targets }: Preflight): Promise<boolean> {
  if (settings.problems(ADDRESSES).length > 0) return false;
  if (problems.length === 0 || ADDRESSES.some((address) => settings.get(address))) return true;
  const servers = await Promise.all(targets.map(serverOfRemote));
  return servers.every((server) => server === 'https://github.com');
}
