import type { PostedCard } from '@org/telemetry';
import type { VNode } from 'preact';
import { counted, spaced, visible } from '../format.ts';
import { Ago } from '../parts/ago.tsx';
import { ForgeLinks, IssueLink } from '../parts/links.tsx';
import { Badge } from '../parts/page.tsx';
import { Cost, Situation, Status } from './state.tsx';

export function Card({ card, namesHost }: { card: PostedCard; namesHost: boolean }): VNode {
  const { repo, issue, title, stage, status, pull, runs, host, at } = card;
  return (
    <article class={`card ${status}`} aria-label={`${repo}#${issue}`}>
      <div class="line">
        <span class="muted clipped">{`${repo}#${issue}`}</span>
        {status === 'needs_you' ? <Badge tone="warn">{spaced(stage)}</Badge> : <Status card={card} />}
      </div>
      <h4>
        <IssueLink repo={repo} issue={issue}>
          {visible(title)}
        </IssueLink>
      </h4>
      <Situation card={card} />
      <footer>
        <span class="facts muted">
          <Ago at={at} />
          {runs > 0 && <span>{counted(runs, 'run')}</span>}
          <Cost card={card} />
          {namesHost && <span>on {host}</span>}
        </span>
        {status === 'needs_you' && (
          <span class="links">
            <ForgeLinks repo={repo} issue={issue} pull={pull} />
          </span>
        )}
      </footer>
    </article>
  );
}
