import * as v from 'valibot';
import { readDeveloperReply } from './developer.ts';
import { prose, readManifest, sliceFields, slicesOf } from './manifest.ts';
import { paragraphs } from './quoting.ts';

const TAG = 'orchestrator-manifest';

/** `children` describes those of an earlier split, a line each. */
export function decomposePrompt(children: readonly string[]): string {
  return paragraphs(
    'Size up this issue. Read whatever you need, but change no file and make no commit. End your message with exactly one block as below, with nothing after it.',
    'If one agent can hold the work in mind, and it makes one pull request that a person can review:',
    `\`\`\`${TAG}\n{"decision": "single", "rationale": "why this is one piece of work", "affected_files": ["path"], "notes": "what the developer should know"}\n\`\`\``,
    'If not, split it into at most 10 children. Each is given to a developer who sees nothing else, so its body must say all ' +
      'that it needs, and it must bring its own tests and docs. `depends_on` has the positions, from 0, of the children that ' +
      'must be merged first. Set `umbrella` if the children are all the work, and leave it false if this issue keeps work of its own for afterwards.',
    `\`\`\`${TAG}\n{"decision": "split", "rationale": "why", "umbrella": true, "children": [{"title": "…", "body": "…", "depends_on": []}]}\n\`\`\``,
    children.length > 0 &&
      `It has been split before:\n\n${children.join('\n')}\n\nIf those children still fit the issue as it is now, write no block, ` +
        'and end with the line `ACK: <why>`. Any block replaces them, so leave out of it whatever is done already.',
    'If the issue is too unclear to start on, write no block, and end with your question.',
  );
}

const manifest = v.variant(
  'decision',
  [
    v.object({
      decision: v.literal('single'),
      rationale: prose,
      notes: prose,
      affected_files: v.fallback(v.array(v.string()), []),
    }),
    v.object({
      decision: v.literal('split'),
      rationale: prose,
      umbrella: v.nullish(v.boolean(), false),
      children: slicesOf(v.object(sliceFields)),
    }),
  ],
  'its `decision` is neither "single" nor "split"',
);

export type Manifest = v.InferOutput<typeof manifest>;

export type DecomposerReply =
  | { readonly kind: 'manifest'; readonly manifest: Manifest }
  | { readonly kind: 'invalid'; readonly problem: string }
  | { readonly kind: 'ack'; readonly reason: string }
  | { readonly kind: 'question' };

export function readDecomposerReply(message: string): DecomposerReply {
  const read = readManifest(message, TAG, manifest);
  if (read) return 'problem' in read ? { kind: 'invalid', ...read } : { kind: 'manifest', ...read };
  const reply = readDeveloperReply(message);
  return reply.kind === 'ack' ? reply : { kind: 'question' };
}
