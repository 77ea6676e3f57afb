import { parsedBy, setting, type Problem, type Setting, type Settings } from '@org/config';
import { obstacleToServing, parseAddress, type Address } from '@org/dashboard';

export const DEFAULT_ADDRESS = '127.0.0.1:4747';

export const DASHBOARD_ADDRESS: Setting<Address | false> = {
  name: 'DASHBOARD_ADDRESS',
  meaning: 'Where the daemon serves the dashboard, `/healthz` and `/metrics`.',
  fallback: DEFAULT_ADDRESS,
  expects: 'a port, host:port, or off',
  schema: parsedBy((text) => !/^(off|false|no|disabled|none)$/i.test(text) && parseAddress(text)),
};
export const DASHBOARD_TOKEN = setting.optional(
  {
    ...setting.text('DASHBOARD_TOKEN', '', 'What unlocks the dashboard. Any address but loopback needs it.'),
    secret: true,
  },
  'the key in `dashboard.key` in `LOG_DIR`',
);
export const DASHBOARD_HOSTS: Setting<string[]> = {
  name: 'DASHBOARD_HOSTS',
  meaning: "Further names that the dashboard is reached by, such as a proxy's.",
  fallback: '',
  expects: 'host names, separated by commas',
  schema: parsedBy((text) => {
    const names = text.toLowerCase().match(/[^\s,]+/g) ?? [];
    if (names.some((name) => !/^[\w.-]+$/.test(name))) throw new Error('a name has no scheme, port or wildcard');
    return names;
  }),
};

export const dashboardSettings: readonly Setting[] = [DASHBOARD_ADDRESS, DASHBOARD_TOKEN, DASHBOARD_HOSTS];

export function dashboardProblems(settings: Settings): Problem[] {
  const address = settings.ifValid(DASHBOARD_ADDRESS);
  const obstacle = address && obstacleToServing(address, settings.ifValid(DASHBOARD_TOKEN));
  return obstacle ? [obstacle] : [];
}
