import type { PostedCard } from '@org/telemetry';
import type { VNode } from 'preact';
import { money, visible } from '../format.ts';
import { Ago } from '../parts/ago.tsx';
import { IssueLink } from '../parts/links.tsx';
import { Badge } from '../parts/page.tsx';

export function Ended({ cards }: { cards: readonly PostedCard[] }): VNode | null {
  if (cards.length === 0) return null;
  return (
    <section class="part" aria-label="Ended lately">
      <h2>Ended lately</h2>
      <ul class="ended">
        {cards.map(({ repo, issue, title, stage, costUsd, at }) => (
          <li key={`${repo}#${issue}`}>
            <Badge tone={stage === 'done' ? 'good' : 'plain'}>
              {['done', 'rejected'].includes(stage) ? stage : 'closed'}
            </Badge>
            <span class="clipped">
              <IssueLink repo={repo} issue={issue}>
                {visible(title)}
              </IssueLink>
            </span>
            <span class="facts muted">
              <span>{`${repo}#${issue}`}</span>
              {costUsd > 0 && <span>{money(costUsd)}</span>}
              <Ago at={at} />
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}
