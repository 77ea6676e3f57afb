import { marker, MARKER_PREFIX, paragraphs, renderCommands, sha256, type CheckedCommand } from '@org/prompts';
import { plan, toAscii, type Issue, type Plan } from '@org/registry';
import * as v from 'valibot';
import type { Subject } from './facts.ts';
import { short } from './pull-request.ts';
import { VERIFY_COMMANDS, VERIFY_TIMEOUT } from './settings.ts';

const PAYLOAD = `${MARKER_PREFIX}verification-evidence `;

const payload = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    version: v.literal(1),
    commands: v.array(v.object({ command: v.string(), exit_status: v.number(), output: v.string() })),
  }),
);

export interface Evidence {
  readonly content: string;
  /** The commit that the commands ran on, which may be an earlier one with the same tree. */
  readonly tested: string;
  readonly commands: readonly CheckedCommand[];
}

/** Posts the commands that a reviewer says it ran on `subject`, and makes them the current evidence. */
export async function postEvidence(issue: Issue, subject: Subject, commands: readonly CheckedCommand[]): Promise<Plan> {
  const { sha, pr, requirements } = subject;
  const revision = (issue.state.verification_evidence_revision ?? 0) + 1;
  const tree = await issue.git.history.tree(sha);
  const content = sha256(renderCommands(commands));
  const context = contextOf(issue);
  const failed = commands.filter(({ exit_status: status }) => status !== 0).length;

  const counted = `${commands.length} ${commands.length === 1 ? 'command' : 'commands'}`;
  const body = paragraphs(
    `### Verification ${failed === 0 ? 'passed' : 'failed'}`,
    `The reviewer reports running ${counted} on commit ${short(sha)} (tree ${short(tree)}), the head of this pull request. ` +
      `${failed === 0 ? 'None' : failed} failed. The commands and their output are in this comment's source.`,
    `<sub>Revision ${revision}, \`sha256:${content}\`</sub>`,
    `${PAYLOAD}${asciiJson({ version: 1, content, commands }).replaceAll('<', '\\u003c').replaceAll('>', '\\u003e')}-->`,
  );
  const receipt = marker(
    `verification-artifact:receipt=issue-${issue.number}-evidence-${revision}:pr=${pr}:revision=${revision}` +
      `:source=reviewer:repository=${issue.repo.slug}:tested=${sha}:tree=${tree}:head=${sha}:subject=${sha}` +
      `:requirements=${requirements}:context=${context}:content=${content}`,
  );
  return plan()
    .record({ verification_evidence_revision: revision })
    .commentOnPull(body, { receipt, saveIdAs: 'verification_evidence_current.comment' })
    .set({ verification_evidence_current: { subject, tested: sha, tree, context, content, passed: failed === 0 } });
}

/** The current evidence, if its comment is intact and the verify settings are the ones that it was made under. */
export function intactEvidence(issue: Issue): Evidence | undefined {
  const current = issue.state.verification_evidence_current;
  if (current?.context !== contextOf(issue)) return undefined;
  const body = issue.pull?.ownComments.find(({ id }) => id === current.comment)?.body ?? '';
  const line = body.split(/\r?\n/).find((text) => text.startsWith(PAYLOAD));
  const read = v.safeParse(payload, line?.slice(PAYLOAD.length, -'-->'.length));
  if (!read.success || sha256(renderCommands(read.output.commands)) !== current.content) return undefined;
  return { content: current.content, tested: current.tested, commands: read.output.commands };
}

/** Evidence carries to another head only if that has the very same tree. */
export async function evidenceFor(issue: Issue, subject: Subject): Promise<Evidence | undefined> {
  const current = issue.state.verification_evidence_current;
  if (!current || !sameSubject({ ...current.subject, sha: subject.sha }, subject)) return undefined;
  return current.tree === (await issue.git.history.tree(subject.sha)) ? intactEvidence(issue) : undefined;
}

/** Why these commands cannot support an approval, if they cannot. */
export function shortfallOf(issue: Issue, commands: readonly CheckedCommand[]): string | undefined {
  if (commands.some(({ exit_status: status }) => status !== 0)) return 'a command that it ran failed';
  const missing = issue.setting(VERIFY_COMMANDS).find((wanted) => !commands.some(({ command }) => command === wanted));
  return missing && `it did not run \`${missing}\`, written exactly so`;
}

export function sameSubject(a: Subject, b: Subject): boolean {
  const keys = ['pr', 'sha', 'requirements', 'report_revision', 'report_content'] as const;
  return keys.every((key) => (a[key] ?? null) === (b[key] ?? null));
}

function contextOf(issue: Issue): string {
  const [commands, timeout] = [issue.setting(VERIFY_COMMANDS), issue.setting(VERIFY_TIMEOUT)];
  return sha256(asciiJson({ commands, scheme: 'verify-context-v1', timeout }));
}

function asciiJson(value: unknown): string {
  return toAscii(JSON.stringify(value));
}
