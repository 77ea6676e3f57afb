import { lineageBelow, NO_CHILDREN, orphansOf, splitInto } from '@org/family';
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

export function keepChildren({ state }: Issue, why: string): Plan {
  return plan()
    .comment(why)
    .goTo(state.umbrella ? 'umbrella' : 'blocked');
}

export function split(
  issue: Issue,
  { children: slices, rationale, umbrella }: Extract<Manifest, { decision: 'split' }>,
): Plan {
  const { number, state, now } = issue;
  // Each run of the decomposer is its own attempt, so no split ever adopts another's children.
  const attempt = sha256(JSON.stringify([issue.repo.slug, number, state.agent_runs_used, slices])).slice(0, 16);
  const receipt = marker(`split-summary:issue=${number}:attempt=${attempt}`);
  const before = plan().ifNoRoom('decomposer_invalid_manifest');
  return splitInto(
    issue,
    { attempt, slices, rationale, umbrella, lineage: lineageBelow(state), receipt, since: now },
    before,
  );
}
