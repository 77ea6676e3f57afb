import { cut, defuse, paragraphs, quote, type Slice } from '@org/prompts';
import { timestamp, type Issue, type Part, type Plan } from '@org/registry';
import type { Lineage } from './facts.ts';
import { receiptFor } from './receipt.ts';

const LONGEST_TITLE = 256;

export interface Split {
  readonly attempt: string;
  readonly slices: readonly Slice[];
  readonly rationale: string;
  /** Whether the children are all the work there is. */
  readonly umbrella: boolean;
  /** A snapshot that it names is lent to the children, and must outlive them. */
  readonly lineage?: Lineage;
  /** When this split was first tried, which bounds the search for children that it has made already. */
  readonly since: number;
  /** How often the issue has been closed so far, if one more close is to stop the split even after a reopening. */
  readonly closings?: number;
  /** What a child's body says of its size. */
  readonly budget?: (slice: Slice) => string;
  /** The summary's marker. */
  readonly receipt: string;
}

/** Creates each child once, links them, says so, and leaves the parent waiting for them. */
export function splitInto(issue: Issue, split: Split, before: Plan): Plan {
  const { attempt, slices, umbrella, lineage } = split;
  const graph = Object.fromEntries(
    slices.flatMap(({ depends_on: after }, index) => (after.length > 0 ? [[index, after]] : [])),
  );
  const recorded = before.record({
    children: [],
    dep_graph: graph,
    umbrella,
    expected_children_count: slices.length,
    split_attempt: attempt,
    split_lineage: lineage ?? null,
  });
  const created = slices.reduce((steps, slice, index) => {
    const receipt = receiptFor(issue.number, attempt, index, lineage);
    return steps.effect({
      kind: 'create_child',
      index,
      receipt,
      stage: 'blocked',
      title: Array.from(slice.title.replaceAll(/\s+/g, ' ')).slice(0, LONGEST_TITLE).join(''),
      body: paragraphs(
        defuse(slice.body),
        reuseOf(lineage),
        split.budget?.(slice),
        receipt,
        `Parent: #${issue.number}`,
      ),
      since: timestamp(split.since),
      consumes: lineage?.snapshot_ref !== undefined,
      closings: split.closings,
    });
  }, recorded);
  return created
    .effect({ kind: 'link_children' })
    .comment(summaryOf(issue, split), { receipt: split.receipt })
    .set({ decomposed_at: timestamp(issue.now) })
    .goTo(umbrella ? 'umbrella' : 'blocked');
}

/** Says what becomes of the children of an earlier split, if there are any. */
export function orphansOf({ state }: Issue): string {
  const listed = issueList(state.children ?? []);
  return listed && `These earlier children are no longer part of it, and are left as they are: ${listed}.`;
}

export function issueList(numbers: readonly number[]): string {
  return numbers.map((number) => `#${number}`).join(', ');
}

function reuseOf(lineage: Lineage | undefined): string | undefined {
  const { snapshot_ref: ref, snapshot_sha: sha, snapshot_base: base = 'HEAD' } = lineage ?? {};
  return (
    sha &&
    `---\n\nThis is one slice of a change that was too large to review. The whole change is kept as commit ${sha} (\`${ref}\`). ` +
      `See it with \`git diff ${base}...${sha}\`, and take what belongs to this slice with \`git checkout ${sha} -- <paths>\`. Take nothing else.`
  );
}

function summaryOf(issue: Issue, { slices, rationale, umbrella, attempt }: Split): Part[] {
  const child = (index: number): Part[] => ['#', { fact: `children.${index}` }];
  const rows = slices.flatMap(({ depends_on: after }, index) => [
    '\n- ',
    ...child(index),
    ...after.flatMap((other, position) => [position === 0 ? ', after ' : ' and ', ...child(other)]),
  ]);
  const closing = umbrella ? 'It is done when they all are.' : 'Its own work starts when they are all done.';
  const orphans = issue.state.split_attempt === attempt ? undefined : orphansOf(issue);
  return [
    ':scissors: This issue is split into:\n',
    ...rows,
    `\n\n${paragraphs(closing, rationale && quote(cut(rationale, 2048)), orphans)}`,
  ];
}
