import type { Card } from '@org/telemetry';
import { UsageError } from '../refusals.ts';
import { oneLine } from '../terminal.ts';

const NUMBER = String.raw`(?<number>[1-9]\d{0,9})`;
const REPO = String.raw`(?<repo>[\w-]+/[\w.-]+)`;
const FORMS = [
  new RegExp(`^(?:${REPO}#|#)?${NUMBER}$`),
  new RegExp(`^https?://[^?#]+?/${REPO}/(?:issues|pull)/${NUMBER}(?:[/?#].*)?$`),
];

export interface IssueName {
  readonly repo?: string;
  readonly issue: number;
}

export function parseIssue(text: string): IssueName {
  const groups = FORMS.map((form) => form.exec(text.trim())?.groups).find(Boolean);
  if (groups) return { repo: groups['repo'], issue: Number(groups['number']) };
  throw new UsageError(`"${oneLine(text, 80)}" is not an issue. Give 12, '#12', owner/name#12 or its URL.`);
}

/** Settles which repository is meant, as the settings spell it. A pull request stands for its issue. */
export function locate(
  { repo, issue }: IssueName,
  served: readonly string[],
  cards: readonly Card[],
): Required<IssueName> {
  const possible = [...new Set(served)].filter((slug) => !repo || slug.toLowerCase() === repo.toLowerCase());
  const known = cards.filter((card) => possible.includes(card.repo) && (card.issue === issue || card.pull === issue));
  const meant = known.length > 0 ? known : possible.map((slug) => ({ repo: slug, issue }));
  const [first] = meant;
  if (first && meant.length === 1) return { repo: first.repo, issue: first.issue };
  if (first) {
    throw new UsageError(`#${issue} could be ${meant.map((one) => `${one.repo}#${issue}`).join(' or ')}. Give one.`);
  }
  if (served.length === 0) throw new Error('Nothing has been served here yet. Start orchestrator serve.');
  throw new UsageError(`${repo} is not served here. These are: ${[...new Set(served)].join(', ')}.`);
}
