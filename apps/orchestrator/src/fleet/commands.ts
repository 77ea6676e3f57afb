import type { CAC } from 'cac';

export function fleetCommands(cli: CAC): void {
  cli
    .command('drain [host]', 'Let the running agents of a host of the fleet finish, and wait until it has left')
    .action(async (host: string | number | undefined) => (await import('./drain.ts')).drainCommand(host?.toString()));
}
