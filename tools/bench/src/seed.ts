import { execFileSync } from 'node:child_process';
import type { Comment, Issue, Label, Pull, Repo } from '@org/local-forge';
import { APP, BOT, IssueView, OPERATOR, type World } from '@org/testing';
import { install } from '@sinonjs/fake-timers';
import { withRig } from './rig.ts';

/** Unlike any other number in the journey's texts, so that it and the next can be replaced. */
const NUMBER = 7001;
const MINUTES_APART = 10;

/** What one real journey to the ready ping left on the forge. */
interface Journey {
  readonly issue: Issue;
  readonly pull: Pull;
  readonly comments: readonly Comment[];
  readonly labels: readonly Label[];
  readonly branch: string;
  readonly base: string;
  /** The commit as it was reviewed, and as it was published. */
  readonly commits: readonly string[];
  readonly tree: string;
}

let played: Promise<Journey> | undefined;

/** Fills an empty repository with issues that wait for a merge, each with its own branch, commit and pull request. */
export async function seedInReview(world: World, repo: Repo, count: number): Promise<IssueView[]> {
  const journey = await (played ??= play());
  const base = await world.git(repo.gitDirectory, 'rev-parse', repo.defaultBranch);
  const issues = Array.from({ length: count }, (_, index) => new IssueView(world, repo, 2 * index + 1));
  const heads = commitTo(repo, issues, base);
  // The forge lists the branches for each new pull request.
  await world.git(repo.gitDirectory, 'pack-refs', '--all');
  const trees = (await world.git(repo.gitDirectory, 'rev-parse', ...heads.map((head) => `${head}^{tree}`))).split('\n');
  repo.labels.splice(0, Infinity, ...structuredClone(journey.labels));
  const author = world.settings['GITHUB_APP_ID'] ? `${APP}[bot]` : BOT;

  // Spread over the past, as on a real repository: the feeds read back by time.
  const clock = install({ toFake: ['Date'], now: Date.now() - (count + 1) * MINUTES_APART * 60_000 });
  try {
    for (const [index, issue] of issues.entries()) {
      const names = new Map<string, unknown>([
        [journey.branch, issue.branch],
        ['acme/app', repo.slug],
        [String(NUMBER), issue.number],
        [String(NUMBER + 1), issue.number + 1],
        [journey.base, base],
        [journey.tree, trees[index]],
        ...journey.commits.map((commit) => [commit, heads[index]] as const),
      ]);
      await copy(journey, issue, author, names);
      clock.tick(MINUTES_APART * 60_000);
    }
  } finally {
    clock.uninstall();
  }
  await world.git(world.cloneOf(repo.slug), 'fetch', '--quiet', repo.gitDirectory, ...REFSPECS);
  return issues;
}

const REFSPECS = ['refs/heads/orchestrator/*:refs/heads/orchestrator/*', 'refs/heads/*:refs/remotes/origin/*'];

/** Runs the daemon once over seeded issues, and throws unless it finds them all at rest. */
export async function confirmAtRest(world: World): Promise<void> {
  await world.settle({ GITHUB_PACING: 'off' });
  const acted = world.forge.requests.find(({ write, path }) => write && /\/(issues|pulls)\b|\.git\//.test(path));
  if (acted || world.agents.runs.length > 0) throw new Error(`A seeded issue is not at rest: ${JSON.stringify(acted)}`);
}

function play(): Promise<Journey> {
  return withRig({}, async ({ world }) => {
    const { repo } = world;
    for (let number = 1; number < NUMBER; number++) repo.deleteIssue(world.file().number);
    const view = world.file();
    await world.settle();
    const { pull, branch, state } = view;
    return {
      issue: repo.issue(NUMBER),
      pull,
      labels: repo.labels,
      branch,
      comments: [...repo.comments(NUMBER), ...repo.comments(pull.number)].toSorted((a, b) => a.id - b.id),
      base: pull.baseSha,
      commits: (state['approval'] as { heads: string[] }).heads,
      tree: await world.git(repo.gitDirectory, 'rev-parse', `${branch}^{tree}`),
    };
  });
}

async function copy(journey: Journey, view: IssueView, author: string, names: Map<string, unknown>): Promise<void> {
  const { repo, number, branch } = view;
  const renamed = (text: string | null): string =>
    (text ?? '').replaceAll(new RegExp(`\\b(${[...names.keys()].join('|')})\\b`, 'g'), (old) => String(names.get(old)));

  repo.createIssue(OPERATOR, { title: journey.issue.title, body: journey.issue.body });
  for (const label of journey.issue.labels) repo.addLabel(author, number, label);
  const { title, body } = journey.pull;
  await repo.createPull(author, { title, body: renamed(body), head: branch, base: repo.defaultBranch });
  // The state names comments that come after it, so the ids are taken first.
  const copies = journey.comments.map((comment) => {
    const { id } = repo.comment(author, number + comment.number - NUMBER, '…');
    names.set(String(comment.id), id);
    return { id, body: comment.body };
  });
  for (const comment of copies) repo.editComment(comment.id, renamed(comment.body));
}

/** Gives each issue a branch with one commit, in one run of git. */
function commitTo(repo: Repo, issues: readonly IssueView[], base: string): string[] {
  const script = issues.map(({ number, branch }) =>
    [
      `commit refs/heads/${branch}\nmark :${number}\ncommitter orchestrator <orchestrator@example.com> now`,
      `data <<END\nfeat: add the work file (#${number + 1})\nEND\nfrom ${base}`,
      `M 100644 inline work/issue-${number}.txt\ndata <<END\nfeat: add the work file\nEND\n\nget-mark :${number}\n`,
    ].join('\n'),
  );
  const args = ['-C', repo.gitDirectory, 'fast-import', '--quiet', '--date-format=now'];
  return execFileSync('git', args, { input: script.join(''), encoding: 'utf8' })
    .trim()
    .split('\n');
}
