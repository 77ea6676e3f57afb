import type { Card } from '@org/telemetry';
import { counted, oneLine, type Style } from '../terminal.ts';

/** In the order of their claim on the operator. */
export const STATUSES: Readonly<Record<Card['status'], { readonly title: string; readonly style: Style }>> = {
  needs_you: { title: 'Needs you', style: 'yellow' },
  failing: { title: 'Failing', style: 'red' },
  running: { title: 'Running', style: 'green' },
  queued: { title: 'Queued', style: 'cyan' },
  waiting: { title: 'Waiting', style: 'blue' },
  held: { title: 'Held', style: 'dim' },
  ended: { title: 'Ended', style: 'dim' },
};

export function whyOf({ why, park }: Card): string {
  return oneLine(`${why.charAt(0).toUpperCase()}${why.slice(1).replace(/\.$/, '')}. ${park?.summary ?? ''}`);
}

export function spendOf({ runs, costUsd, assumedUsd = 0 }: Card): string {
  const parts = [costUsd > 0 && `$${costUsd.toFixed(2)}`, assumedUsd > 0 && `about $${assumedUsd.toFixed(2)}`];
  return [counted(runs, 'run'), parts.filter(Boolean).join(' + ')].filter(Boolean).join(', ');
}

export function ignoredOf({ ignored }: Card): string | undefined {
  const people = ignored.map((login) => login || 'a deleted account').join(', ');
  return people ? oneLine(`Feedback from ${people} was ignored: not in ALLOWED_ISSUE_AUTHORS.`) : undefined;
}
