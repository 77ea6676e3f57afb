import * as v from 'valibot';

const TAG = 'orchestrator-manifest';

export const DECOMPOSE_PROMPT = `Size up this issue for the developer who will implement it as one pull request. Read whatever you need, but change no file and make no commit.

If it is clear enough to start on, end your message with exactly one block like this, with nothing after it:

\`\`\`${TAG}
{"decision": "single", "rationale": "why this is one piece of work", "affected_files": ["path"], "notes": "what the developer should know"}
\`\`\`

If it is too unclear, or too large for one agent to hold in mind, write no block. End with your question, and for a large issue say how you would divide it.`;

const prose = v.fallback(v.string(), '');
const manifest = v.object(
  {
    decision: v.literal('single', 'its `decision` is not "single"'),
    rationale: prose,
    notes: prose,
    affected_files: v.fallback(v.array(v.string()), []),
  },
  'it is not an object with a `decision`',
);

export type Manifest = v.InferOutput<typeof manifest>;

export type DecomposerReply =
  | { readonly kind: 'manifest'; readonly manifest: Manifest }
  | { readonly kind: 'invalid'; readonly problem: string }
  | { readonly kind: 'question' };

export function readDecomposerReply(message: string): DecomposerReply {
  const lines = message
    .trimEnd()
    .split('\n')
    .map((line) => line.trim());
  const opening = lines.indexOf(`\`\`\`${TAG}`);
  const invalid = (problem: string): DecomposerReply => ({ kind: 'invalid', problem });
  if (opening === -1) return { kind: 'question' };
  if (lines.includes(`\`\`\`${TAG}`, opening + 1)) return invalid('there is more than one');
  if (lines.indexOf('```', opening) !== lines.length - 1) return invalid('it is not closed, or text follows it');

  let json: unknown;
  try {
    json = JSON.parse(lines.slice(opening + 1, -1).join('\n'));
  } catch {
    return invalid('it is not valid JSON');
  }
  const result = v.safeParse(manifest, json);
  return result.success ? { kind: 'manifest', manifest: result.output } : invalid(result.issues[0].message);
}
