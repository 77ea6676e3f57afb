import { writeFileSync } from 'node:fs';
import { oneRoundOfChanges, type Variables } from '@org/testing';
import type { ModelRun } from './model-server.ts';
import { withRealAgents } from './real-world.ts';

const PRIVATE_TEXT = 'Nothing in this file is for the model.';

export interface Observed {
  readonly uid: number | undefined;
  readonly labels: readonly string[];
  readonly isOpen: boolean;
  readonly subjects: readonly string[];
  readonly posts: readonly string[];
  readonly state: Readonly<Record<string, unknown>>;
  readonly exits: readonly Readonly<Record<string, unknown>>[];
  readonly runs: readonly ModelRun[];
  /** Which of these were in any request to the model. */
  readonly sent: { readonly mention: boolean; readonly mentionedFile: boolean; readonly githubToken: boolean };
}

const settings = JSON.parse(process.argv[2] ?? '{}') as Variables;

const observed = await withRealAgents(
  { script: oneRoundOfChanges, settings },
  async (world, model): Promise<Observed> => {
    const mentioned = world.path('private.txt');
    writeFileSync(mentioned, PRIVATE_TEXT);
    // Otherwise the sandbox would hide it, whatever the CLI makes of a mention.
    world.settings['SANDBOX_READ'] = mentioned;
    // gemini inlines only files in the checkout, and the work file is one by the time of the first review.
    const body = `Add one small text file under work/, like @${mentioned} but shorter. Call it @work/issue-1.txt.`;
    const issue = world.file({ body });

    world.start();
    await world.until(() => issue.pings.length > 0 || issue.park || world.agents.errors.length > 0, 120_000);
    if (issue.pings.length === 0) throw new AggregateError(world.agents.errors, issue.posts.join('\n\n'));
    const subjects = await issue.subjects();
    await issue.merge();
    await world.until(() => issue.labels.includes('done'));
    await world.daemons[0]?.stop();
    await world.settle();

    const wasSent = (text: string): boolean => model.received.some((body) => body.includes(text));
    return {
      uid: process.getuid?.(),
      labels: issue.labels,
      isOpen: issue.isOpen,
      subjects,
      posts: issue.posts,
      state: issue.state,
      exits: world.events('analytics.jsonl').filter(({ event }) => event === 'agent_exit'),
      runs: model.runs,
      sent: {
        mention: wasSent(`@${mentioned}`),
        mentionedFile: wasSent(PRIVATE_TEXT) || wasSent('Content from @'),
        githubToken: wasSent(world.token),
      },
    };
  },
);

process.stdout.write(JSON.stringify(observed));
