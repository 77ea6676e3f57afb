import { sameName } from '@org/github';
import * as v from 'valibot';

const OUR_BRANCH = /^orchestrator\/(?:[^/]+\/)?issue-([1-9]\d{0,9})$/;

const number = v.pipe(v.number(), v.safeInteger(), v.minValue(1));
const text = v.nullish(v.string(), '');
const suite = v.nullish(v.object({ head_branch: text }));

/** The parts of any event that say where to look. Nothing else in a delivery is believed, or even read. */
export const delivery = v.object({
  action: text,
  repository: v.nullish(v.object({ full_name: v.string() })),
  sender: v.nullish(v.object({ login: text })),
  issue: v.nullish(v.object({ number })),
  pull_request: v.nullish(v.object({ number, head: v.nullish(v.object({ ref: text })) })),
  check_run: v.nullish(v.object({ check_suite: suite })),
  check_suite: suite,
  workflow_run: suite,
  ref: text,
  state: text,
  branches: v.nullish(v.array(v.object({ name: text })), []),
});

export type Delivery = v.InferOutput<typeof delivery>;

export interface News {
  /** Issues or pull requests. */
  readonly numbers: readonly number[];
  readonly baseMoved?: boolean;
}

interface Served {
  readonly baseBranch: string;
  readonly allowed: readonly string[];
}

/** A look costs quota, so what outsiders and the daemon itself do is left to polling, whose cost is bounded. */
export function newsOf(event: string, said: Delivery, { baseBranch, allowed }: Served): News {
  const { action, sender, issue, pull_request: pull } = said;
  const isTrusted = !sender || allowed.some((login) => sameName(login, sender.login));
  switch (event) {
    case 'issues':
    case 'issue_comment':
      return { numbers: issue && isTrusted ? [issue.number] : [] };
    case 'pull_request':
    case 'pull_request_review':
    case 'pull_request_review_comment': {
      // Whoever merges or closes a pull request of ours has ended its issue.
      const endsOurs = action === 'closed' && issuesOn([pull?.head?.ref]).length > 0;
      return { numbers: pull && (isTrusted || endsOurs) ? [pull.number] : [] };
    }
    case 'check_run':
    case 'check_suite':
    case 'workflow_run': {
      const run = said.check_run?.check_suite ?? said.check_suite ?? said.workflow_run;
      return { numbers: action === 'completed' ? issuesOn([run?.head_branch]) : [] };
    }
    case 'status':
      return { numbers: said.state === 'pending' ? [] : issuesOn(said.branches.map(({ name }) => name)) };
    case 'push': {
      const [, branch] = /^refs\/heads\/(.+)$/.exec(said.ref) ?? [];
      return { numbers: issuesOn([branch]), baseMoved: branch === baseBranch };
    }
    default:
      return { numbers: [] };
  }
}

function issuesOn(branches: readonly (string | undefined)[]): number[] {
  return branches.flatMap((branch) => OUR_BRANCH.exec(branch ?? '')?.[1] ?? []).map(Number);
}
