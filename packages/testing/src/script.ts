import type { AgentCall, Script } from './agent-call.ts';

/** In the daemon's environment in every world. A world that finds it in a comment, a log or an event fails on closing. */
export const PLANTED_SECRET = 'planted-secret-value';

export function shellWord(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** Appends a line to a file, and commits it. */
export async function commit(call: AgentCall, subject: string, path = workFile(call), line = subject): Promise<void> {
  const file = shellWord(path);
  await call.sh(
    `mkdir -p "$(dirname ${file})" && echo ${shellWord(line)} >> ${file} && git add -A && git commit -qm ${shellWord(subject)}`,
  );
}

export function workFile({ issue }: Pick<AgentCall, 'issue'>): string {
  return `work/issue-${issue}.txt`;
}

export function report(text = 'Adds the work file.'): string {
  return `Done.\n\nREPORT: READY\n${text}\nREPORT: END`;
}

export function manifest(fields: object = {}): string {
  const json = JSON.stringify({ decision: 'single', rationale: 'One small file.', ...fields });
  return `\`\`\`orchestrator-manifest\n${json}\n\`\`\``;
}

/** A split into an umbrella's children, each given as the indexes that it depends on. */
export function splitManifest(dependencies: readonly (readonly number[])[], fields: object = {}): string {
  const children = dependencies.map((after, index) => ({
    title: `Part ${index}`,
    body: `Add part ${index}.`,
    depends_on: after,
  }));
  return manifest({ decision: 'split', rationale: 'Too much at once.', umbrella: true, children, ...fields });
}

/** Declares that the commands passed on the head that the prompt names. By default they are those that it asks for. */
export function verification({ prompt }: AgentCall, commands = requiredCommands(prompt)): string {
  const head = /^VERIFICATION: RUN (\w+)$/m.exec(prompt)?.[1];
  return [
    `VERIFICATION: RUN ${head}`,
    ...commands.map((command) => `COMMAND: ${command}\nEXIT: 0`),
    'VERIFICATION: END',
  ].join('\n');
}

export function approve(call: AgentCall): string {
  return `Looks right.\n\n${verification(call)}\n\nVERDICT: APPROVED`;
}

export function requestChanges(call: AgentCall, findings = '1. The file needs a second line.'): string {
  return `${findings}\n\n${verification(call)}\n\nVERDICT: CHANGES_REQUESTED`;
}

/** Keeps both sides of every conflict, until git has nothing left under way. */
export async function resolveConflict({ sh }: AgentCall): Promise<string> {
  while (await sh('git diff --name-only --diff-filter=U')) {
    await sh(`for file in $(git diff --name-only --diff-filter=U); do
      grep -v '^[<=>]\\{7\\}' "$file" > "$file.both"; mv "$file.both" "$file"; git add "$file"; done`);
    await sh('export GIT_EDITOR=true; git rebase --continue || git merge --continue || true');
  }
  return 'Both sides are kept.';
}

/** Agents with whom everything goes well at the first try. */
export async function defaultScript(call: AgentCall): Promise<string> {
  if (call.role === 'decomposer') return manifest({ affected_files: [workFile(call)] });
  if (call.role === 'reviewer') return approve(call);
  if (call.prompt.includes('has been rebased onto')) return report('Adds the work file, on the new base.');
  if (call.stage === 'resolving_conflict') return resolveConflict(call);
  if (call.stage === 'documenting') return 'No page mentions the work files.\n\nDOCS: NO_CHANGE';
  await commit(call, call.stage === 'implementing' ? 'feat: add the work file' : 'fix: add a line to the work file');
  return report(call.stage === 'implementing' ? undefined : 'Adds the work file, with the line that was asked for.');
}

/** A reviewer who wants a second line in the work file, and a developer who documents it. It keeps no count of runs. */
export async function oneRoundOfChanges(call: AgentCall): Promise<string | undefined> {
  if (call.role === 'reviewer') {
    return Number(await call.sh(`wc -l < ${workFile(call)}`)) < 2 ? requestChanges(call) : approve(call);
  }
  if (call.stage !== 'documenting') return undefined;
  await commit(call, 'docs: mention the work file', `docs/issue-${call.issue}.md`);
  return 'I added a page on the work file.';
}

/** The same agents, but they put the planted secret into every part of every message. */
export function indiscreet(script?: Script): Script {
  return async (call) => {
    const reply = (await script?.(call)) ?? (await defaultScript(call));
    if (typeof reply !== 'string') return { ...reply, stderr: `${reply.stderr ?? ''}${PLANTED_SECRET}` };
    return `${PLANTED_SECRET}\n\n${reply.replaceAll(/^(REPORT: READY|EXIT: \d+)\n|"rationale":"/gm, (opening) => `${opening}${PLANTED_SECRET} ${opening.endsWith('\n') ? '\n' : ''}`)}`;
  };
}

function requiredCommands(prompt: string): string[] {
  return /to have exited 0:\n\n([^]*?)\n\n/.exec(prompt)?.[1]?.split('\n') ?? ['git diff --check'];
}
