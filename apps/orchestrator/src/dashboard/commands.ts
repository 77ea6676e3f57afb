import type { CAC } from 'cac';

export function dashboardCommands(cli: CAC): void {
  cli
    .command('dashboard', 'Serve the board, the spend and the runs from the log folder. Needs no daemon')
    .option('--address <address>', 'A port, or host:port (default: DASHBOARD_ADDRESS, or a free port if that is taken)')
    .option('--link', "Only print the link to the daemon's dashboard")
    .action(async (options: { address?: string | number; link?: boolean }) => {
      const { dashboardCommand, linkCommand } = await import('./by-itself.ts');
      return (options.link ? linkCommand : dashboardCommand)(options.address?.toString());
    });
}
