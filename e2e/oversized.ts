import { commit, IssueView, report, type AgentCall, type Script, type World } from '@org/testing';

/** A pull request may add ten lines. */
export const SMALL = { MAX_ADDED_LINES: '10' };
export const SNAPSHOT = 'refs/orchestrator/late-split/issue-1/cycle-1/gen-1';

export function verdict(fields: object): string {
  return `\`\`\`orchestrator-late-manifest\n${JSON.stringify({ rationale: 'It is one table.', ...fields })}\n\`\`\``;
}

export const SINGLE = verdict({ decision: 'single', split_blocker: 'The halves do not build alone.' });
export const QUESTION = verdict({ decision: 'question', question: 'Is b.txt generated?' });

/** One child for each file, each after the one before. */
export function splitOf(...files: string[]): string {
  const children = files.map((file, index) => ({
    title: `Add ${file}`,
    body: `Take ${file}.`,
    depends_on: index > 0 ? [index - 1] : [],
    estimated_added_lines: 6,
  }));
  return verdict({ decision: 'split', children });
}

export const SPLIT = splitOf('a.txt', 'b.txt');

/** The steps of a split whose pull request is open: a name, the write, and how many children exist once it has landed. */
export const STEPS: [string, RegExp, number][] = [
  ['the notice', /^POST \S+comments .*straight_ruler/, 0],
  ['the hold', /^PATCH \S+pulls/, 0],
  ['the move to decomposing', /^(POST|PUT) \S+issues\/1\/labels .*decomposing/, 0],
  ['the verdict', /late_result_verdict/, 0],
  ['the first child', /^POST \S+\/issues /, 1],
  ['the last child', /^POST \S+\/issues .*Add b\.txt/, 2],
  ['the closing of the pull request', /^PATCH \S+pulls.*"closed"/, 2],
  ['the move to umbrella', /^(POST|PUT) \S+issues\/1\/labels .*umbrella/, 2],
];

export function isAdjudication({ prompt }: Pick<AgentCall, 'prompt'>): boolean {
  return prompt.includes('orchestrator-late-manifest');
}

export function adjudications(issue: IssueView): IssueView['runs'] {
  return issue.runs.filter(isAdjudication);
}

/** Commits two files of six lines each. */
export async function addTwelveLines(call: AgentCall): Promise<string> {
  await call.sh('seq 6 > a.txt');
  await commit(call, 'feat: add the tables', 'b.txt', 'a\nb\nc\nd\ne\nf');
  return report('Adds the tables.');
}

/** The first issue's developer goes over the ceiling in `stage`, and a child's does what its issue says. */
export function oversizedIn(stage: string, answer: string | Script): Script {
  return async (call) => {
    if (isAdjudication(call)) return typeof answer === 'string' ? answer : answer(call);
    if (call.role !== 'developer' || call.stage !== stage) return undefined;
    if (call.issue === 1) return (await call.sh('ls')).includes('b.txt') ? undefined : addTwelveLines(call);
    const [file, sha] = [/Take (\w\.txt)/, /git checkout (\w+) --/].map((pattern) => pattern.exec(call.prompt)?.[1]);
    if (!sha) return undefined;
    await call.sh(`git checkout ${sha} -- ${file} && git commit -qm 'feat: add ${file}'`);
    return report(`Adds ${file}.`);
  };
}

/** An issue that skips the first decomposition, taken as far as it goes. */
export async function implemented(world: World): Promise<IssueView> {
  const issue = world.file({ labels: ['workflow:implementing'] });
  await world.settle();
  return issue;
}

export function frozenCommit({ state }: IssueView): string {
  return String(state['late_candidate_sha']);
}

export function authorize(issue: IssueView): void {
  issue.reply(`/orchestrator authorize-oversized ${frozenCommit(issue)}`);
}

/** The commits that are kept under refs of ours, by default on the remote. */
export async function snapshots(world: World, directory = world.repo.gitDirectory): Promise<string[]> {
  const listed = await world.git(directory, 'for-each-ref', '--format=%(objectname) %(refname)');
  return listed.split('\n').flatMap((line) => (line.includes('/cycle-') ? line.split(' ', 1) : []));
}

/** Every issue but the first. */
export function childrenIn(world: World): IssueView[] {
  return world.repo
    .issues()
    .filter(({ number }) => number > 1)
    .map(({ number }) => new IssueView(world, world.repo, number))
    .toSorted((a, b) => a.number - b.number);
}

export function lateEvents(world: World): Record<string, unknown>[] {
  return world.events().filter(({ event }) => String(event).startsWith('late_'));
}

export function saying(issue: IssueView, text: string): string[] {
  return issue.posts.filter((post) => post.includes(text));
}
