import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Settings } from '@org/config';
import { Git } from '@org/git';
import { oneRoundOfChanges, ScriptedAgents, type AgentCall } from '@org/testing';
import { runLocal } from '../local/local.ts';
import { print } from '../terminal.ts';

/** Long enough to see each stage on the board. */
const RUN_MS = 1500;

const ISSUES = [
  { title: 'Add a work file', body: 'Add one small text file under `work/`.' },
  { title: 'Add a second work file', body: 'The wording is up for debate, so ask me before you start.' },
];

async function script(call: AgentCall): Promise<string | undefined> {
  await sleep(RUN_MS);
  if (call.stage === 'question' || call.stage === 'discussion')
    return 'I am scripted, so this is all that I can say. A real agent would read the code, and answer here.';
  if (call.stage === 'implementing' && !call.resumed && call.prompt.includes('ask me before you start'))
    return 'What should the file say? Any reply will do.';
  return oneRoundOfChanges(call);
}

/** Local mode on a scratch clone, with scripted agents and none of the user's settings. It leaves nothing behind. */
export async function serveDemo(): Promise<number> {
  const home = await realpath(await mkdtemp(join(tmpdir(), 'orchestrator-demo-')));
  const agents = new ScriptedAgents(join(home, 'bin'));
  try {
    agents.script = script;
    await agents.start();
    const settings = new Settings({
      PATH: [agents.binDirectory, process.env['PATH']].join(delimiter),
      HOME: home,
      // The scripts are ours, and the demo should need no bubblewrap.
      AGENT_SANDBOX: 'off',
      TRAJECTORY_LOG_PATH: 'on',
    });
    print(
      'The agents are scripted: no model is called, nothing is spent, and their usage figures are made up.',
      'Ctrl-C ends the demo and removes its files.',
    );
    return await runLocal({
      directory: await sampleClone(join(home, 'demo')),
      port: 0,
      logLevel: 'error',
      root: join(home, 'data'),
      environment: {
        home,
        settings,
        path: join(home, '.env'),
        names: [],
        warnings: [],
        problems: [],
        startedBy: 'local',
      },
      prepare: ({ repo, you }) => ISSUES.forEach((issue) => repo.createIssue(you, issue)),
    });
  } finally {
    agents.close();
    await rm(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function sampleClone(directory: string): Promise<string> {
  await mkdir(directory);
  await writeFile(join(directory, 'README.md'), '# Demo\n');
  const git = new Git(directory);
  await git.text(['init', '--quiet', '--initial-branch=main']);
  await git.text(['add', '--all']);
  await git.text(['-c', 'user.name=Demo', '-c', 'user.email=demo@example.invalid', 'commit', '--message=Start']);
  return directory;
}
