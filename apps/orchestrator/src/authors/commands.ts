import type { CAC } from 'cac';

export function authorsCommands(cli: CAC): void {
  cli
    .command('demo', 'Watch one issue go from filing to done, with scripted agents and no account')
    .option('--serve', 'Keep it running, with the dashboard')
    .action(async ({ serve }: { serve?: boolean }) =>
      serve ? (await import('../local/demo.ts')).serveDemo() : (await import('./demo.ts')).narrateDemo(),
    );
  cli
    .command('graph', 'Print the workflow, with the stages of your plugins, as a Mermaid state diagram')
    .action(async () => (await import('./graph.ts')).printGraph());
}
