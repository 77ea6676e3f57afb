import { ancestryOf, NO_CHILDREN, orphansOf, splitInto } from '@org/family';
import { cut, marker, paragraphs, pathList, quote, sha256, type Manifest } from '@org/prompts';
import { plan, timestamp, type Issue, type Plan } from '@org/registry';

const LONGEST_SUMMARY = 8000;

export function keepWhole(
  issue: Issue,
  { rationale, affected_files: files, notes }: Extract<Manifest, { decision: 'single' }>,
): Plan {
  const summary = paragraphs(
    ':mag: This fits one pull request.',
    orphansOf(issue),
    rationale && quote(rationale),
    files.length > 0 && `**Files**\n\n${pathList(files)}`,
    notes && `**Notes**\n\n${quote(notes)}`,
  );
  return plan()
    .comment(cut(summary, LONGEST_SUMMARY))
    .set({ ...(issue.state.children && NO_CHILDREN), decomposed_at: timestamp(issue.now) })
    .advance();
}

export function split(
  issue: Issue,
  { children: slices, rationale, umbrella }: Extract<Manifest, { decision: 'split' }>,
): Plan {
  const { number, state, now } = issue;
  // Each run of the decomposer is its own attempt, so no split ever adopts another's children.
  const attempt = sha256(JSON.stringify([issue.repo.slug, number, state.agent_runs_used, slices])).slice(0, 16);
  // Replacements stand where the children that they replace stood, and a late child's children where it stands.
  const lineage = state.split_lineage ?? ancestryOf(state);
  const receipt = marker(`split-summary:issue=${number}:attempt=${attempt}`);
  const lendsSnapshot = state.late_consumers !== undefined;
  const before = plan().ifNoRoom('decomposer_invalid_manifest');
  return splitInto(
    issue,
    { attempt, slices, rationale, umbrella, lineage, lendsSnapshot, receipt, since: now },
    before,
  );
}
