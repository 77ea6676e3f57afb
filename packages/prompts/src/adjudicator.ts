import * as v from 'valibot';
import { filled, prose, readManifest, sliceFields, slicesOf } from './manifest.ts';
import { MARKER_PREFIX } from './markers.ts';
import { paragraphs } from './quoting.ts';

const TAG = 'orchestrator-late-manifest';
const CATEGORIES = ['generated_artifacts', 'scope_ambiguous', 'unsafe_split', 'lineage_bound'] as const;

export interface Oversized {
  readonly sha: string;
  readonly base: string;
  readonly additions: number;
  readonly ceiling: number;
  readonly maySplit: boolean;
}

export function adjudicationPrompt({ sha, base, additions, ceiling, maySplit }: Oversized): string {
  const block = (json: string): string => `\`\`\`${TAG}\n${json}\n\`\`\``;
  return paragraphs(
    `The change for this issue, \`git diff ${base}...${sha}\`, adds ${additions} lines, and a pull request may add ${ceiling}. ` +
      'Decide what becomes of it. Read whatever you need, but change no file and make no commit. End your message with exactly one block as below, with nothing after it.',
    maySplit
      ? paragraphs(
          'Try first to cut it into slices that can be merged one after another. Together they must cover the whole change. Each ' +
            `brings its own code, tests and docs, adds fewer than ${ceiling} lines, and has a body that says exactly which parts are its own. ` +
            '`depends_on` has the positions, from 0, of the slices that come first. There may be up to 10.',
          block(
            '{"decision": "split", "rationale": "why", "children": [{"title": "…", "body": "…", "depends_on": [], "estimated_added_lines": 100}]}',
          ),
        )
      : 'It comes of several splits already, and may not be split again.',
    'If it cannot be cut safely, or is large because of generated files that belong in the repository, say what stands in the way. A person then decides.',
    block(
      '{"decision": "single", "split_blocker": "what stands in the way", "rationale": "why", "category": "unsafe_split"}',
    ),
    'If you need a decision, for instance about files that look as if they should not be committed, ask:',
    block('{"decision": "question", "question": "…", "category": "scope_ambiguous"}'),
    `\`category\` is one of ${CATEGORIES.join(', ')}.`,
  );
}

export const lateSlice = v.pipe(
  v.object({ ...sliceFields, estimated_added_lines: v.pipe(v.number(), v.integer(), v.minValue(1)) }),
  v.check(({ title, body }) => !(title + body).includes(MARKER_PREFIX), 'a child holds a hidden marker'),
);

const common = {
  rationale: v.pipe(
    prose,
    v.transform((text) => text.slice(0, 2048)),
  ),
  category: v.fallback(v.picklist([...CATEGORIES, 'unknown']), 'unknown'),
};

const verdict = v.variant(
  'decision',
  [
    v.object({ ...common, decision: v.literal('single'), split_blocker: filled('`split_blocker`') }),
    v.object({ ...common, decision: v.literal('question'), question: filled('`question`') }),
    v.object({ ...common, decision: v.literal('split'), children: slicesOf(lateSlice) }),
  ],
  'its `decision` is not "single", "split" or "question"',
);

export function readAdjudication(
  message: string,
  ceiling: number,
): v.InferOutput<typeof verdict> | { readonly problem: string } {
  const read = readManifest(message, TAG, verdict) ?? { problem: 'there is none' };
  if ('problem' in read) return read;
  const { manifest } = read;
  const isTooLarge =
    manifest.decision === 'split' && manifest.children.some((child) => child.estimated_added_lines >= ceiling);
  return isTooLarge ? { problem: `a child is not expected to stay under ${ceiling} lines` } : manifest;
}
