import type { PostedCard } from '@org/telemetry';
import type { VNode } from 'preact';
import { visible } from '../format.ts';
import { Ago } from '../parts/ago.tsx';
import { IssueLink } from '../parts/links.tsx';
import { Badge } from '../parts/page.tsx';
import { Cost } from './state.tsx';

export function Ended({ cards }: { cards: readonly PostedCard[] }): VNode | null {
  if (cards.length === 0) return null;
  return (
    <section class="part" aria-label="Ended lately">
      <h2>Ended lately</h2>
      <ul class="ended">
        {cards.map((card) => {
          const { repo, issue, title, stage, at } = card;
          return (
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
                <Cost card={card} />
                <Ago at={at} />
              </span>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
