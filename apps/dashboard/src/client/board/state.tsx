import type { PostedCard } from '@org/telemetry';
import type { VNode } from 'preact';
import { capitalised, money } from '../format.ts';
import { Stopwatch } from '../parts/ago.tsx';
import { Badge, type Tone } from '../parts/page.tsx';

const STATUSES: Readonly<Record<PostedCard['status'], readonly [string, Tone]>> = {
  needs_you: ['Needs you', 'warn'],
  failing: ['Failing', 'bad'],
  running: ['Running', 'busy'],
  queued: ['Queued', 'plain'],
  waiting: ['Waiting', 'plain'],
  held: ['On hold', 'plain'],
  ended: ['Ended', 'plain'],
};

/** The more pressing, the lower. */
export function urgencyOf({ status }: PostedCard): number {
  return Object.keys(STATUSES).indexOf(status);
}

export function Status({ card }: { card: PostedCard }): VNode {
  const [text, tone] = STATUSES[card.status];
  return (
    <Badge tone={tone}>
      {text}
      {card.running && <Stopwatch since={card.running.since} />}
    </Badge>
  );
}

/** Why an issue is where it is, and what a person can do about it. */
export function Situation({ card: { park, why, running, ignored, status } }: { card: PostedCard }): VNode {
  const isParked = park && status !== 'ended' && status !== 'held';
  const reason = `${capitalised(why)}${running?.backend ? ` (${running.backend})` : ''}`.replace(/\.?$/, '.');
  return (
    <>
      <p class="why">{isParked && park.summary ? <WithCode text={park.summary} /> : reason}</p>
      {isParked && park.waysOut && (
        <p class="ways">
          {/* The words were written for a comment on the issue. */}
          <WithCode text={park.waysOut.replaceAll('reply here', 'reply on the issue').replace(/`\.$/, '`')} />
        </p>
      )}
      {ignored.length > 0 && (
        <p class="ignored">
          Feedback from <strong>{ignored.join(', ')}</strong> was not read, since only people in{' '}
          <code>ALLOWED_ISSUE_AUTHORS</code> are heard.
        </p>
      )}
    </>
  );
}

/** Of Markdown, only what is between backticks gets a look of its own. */
function WithCode({ text }: { text: string }): VNode {
  return <>{text.split(/`([^`]+)`/).map((part, place) => (place % 2 ? <code key={place}>{part}</code> : part))}</>;
}

export function Cost({ card: { costUsd, assumedUsd = 0 } }: { card: PostedCard }): VNode | null {
  const parts = [costUsd > 0 && money(costUsd), assumedUsd > 0 && `about ${money(assumedUsd)}`].filter(Boolean);
  return parts.length > 0 ? <span>{parts.join(' + ')}</span> : null;
}
