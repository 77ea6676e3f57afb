import { MARKER_PREFIX } from '@org/prompts';
import type { Issue, Patch } from '@org/registry';
import * as v from 'valibot';
import { deliveryFacts } from './facts.ts';

/** The current report and evidence, as the markers of our own comments give them. Their wording plays no part. */
export function recordsFromComments({ pull }: Issue): Patch {
  const newest = (kind: string): Readonly<Record<string, string | number | undefined>> => {
    const opening = `${MARKER_PREFIX}${kind}:`;
    const comment = pull?.ownComments.findLast(({ body }) => body.includes(opening));
    const fields = comment?.body.split(opening).at(-1)?.split('-->', 1)[0]?.split(':') ?? [];
    return { ...Object.fromEntries(fields.map((field) => field.split('=', 2) as [string, string])), id: comment?.id };
  };

  const posted = newest('developer-report');
  const report = v.safeParse(deliveryFacts.developer_report_current, {
    pr: Number(posted['pr']),
    sha: posted['commit'],
    requirements: posted['requirements'],
    revision: Number(posted['revision']),
    mode: 'ready',
    comment: posted['id'],
    hash: posted['content'],
  });
  if (!report.success) return {};

  const { id: comment, subject: sha, requirements, ...artifact } = newest('verification-artifact');
  const { pr, revision, hash, comment: reportId = 0 } = report.output;
  const subject = { pr, sha, requirements, report_revision: revision, report_content: hash };
  const evidence = v.safeParse(deliveryFacts.verification_evidence_current, { ...artifact, subject, comment });
  // Evidence from before the report was about an earlier one.
  const holds = evidence.success && Number(comment) > reportId;
  return { developer_report_current: report.output, verification_evidence_current: holds ? evidence.output : null };
}
