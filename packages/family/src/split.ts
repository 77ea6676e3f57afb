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
  readonly lineage?: Lineage;
  /** Whether the children are given one of this issue's snapshots, which must then outlive them. */
  readonly lendsSnapshot: boolean;
  /** When this split was first tried, which bounds the search for children that it has made already. */
  readonly since: number;
  /** How often the issue has been closed so far, if one more close is to stop the split even after a reopening. */
  readonly closings?: number;
  /** Further paragraphs for a child's body. */
  readonly extra?: (slice: Slice) => string;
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
      body: paragraphs(defuse(slice.body), split.extra?.(slice), receipt, `Parent: #${issue.number}`),
      since: timestamp(split.since),
      consumes: split.lendsSnapshot,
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
export function orphansOf({ state }: Issue): string | undefined {
  const listed = state.children?.map((child) => `#${child}`).join(', ');
  return listed && `These earlier children are no longer part of it, and are left as they are: ${listed}.`;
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
