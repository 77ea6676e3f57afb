import type { ClaimedIssue } from '../claimed-issue.ts';
import type { Ensure } from './ensure.ts';

/** `onlyIf` is the description that may be replaced. Any other is a person's, and stays. */
export function ensurePullEdit(
  claimed: ClaimedIssue,
  fields: { title?: string; body?: string; state?: 'closed' },
  onlyIf?: string,
): Ensure {
  const same = (a: string, b: string): boolean => a.replaceAll('\r\n', '\n') === b.replaceAll('\r\n', '\n');
  return {
    landed() {
      const pull = claimed.reading.pull?.record;
      if (!pull || fields.body === undefined) return !pull?.open;
      return same(pull.body, fields.body) || (onlyIf !== undefined && !same(pull.body, onlyIf));
    },
    async act() {
      const { pull } = claimed.reading;
      if (!pull) return;
      const record = await claimed.writes.send(() => claimed.repo.github.editPull(pull.record.number, fields));
      claimed.amend({ pull: { ...pull, record } });
    },
  };
}
