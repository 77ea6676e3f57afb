import type { VNode } from 'preact';
import type { CardAnswer, History } from '../../answers.ts';
import { CostBars } from '../analytics/spend.tsx';
import { useApi } from '../api.ts';
import { DaemonNotice } from '../board/daemon-notice.tsx';
import { Cost, Situation, Status } from '../board/state.tsx';
import { compact, counted, duration, money, spaced, visible } from '../format.ts';
import { local } from '../local/index.tsx';
import { ForgeLinks } from '../parts/links.tsx';
import { Heading, Panel, Pending } from '../parts/page.tsx';
import { href, withQuery } from '../router.ts';
import { useSite } from '../site.ts';
import { LiveOutput } from './live-output.tsx';
import { Timeline } from './timeline.tsx';

export function IssuePage({ repo, issue }: { repo: string; issue: number }): VNode {
  const site = useSite();
  const subject = { repo, issue };
  const state = useApi<CardAnswer>(withQuery('/card', subject), 2000);
  const history = useApi<History>(withQuery('/history', subject), 3000);
  const { card, daemon } = state.data ?? {};
  const name = `${repo}#${issue}`;
  const facts = card && (
    <span class="facts">
      <span>{name}</span>
      <span>{spaced(card.stage)}</span>
      <Cost card={card} />
      <span>on {card.host}</span>
    </span>
  );
  return (
    <>
      <Heading title={card ? visible(card.title) : name} note={facts}>
        <ForgeLinks {...subject} pull={card?.pull} look="button" />
      </Heading>
      {card && daemon && card.status !== 'ended' && (
        <>
          <DaemonNotice daemon={{ ...daemon, problems: daemon.problems.filter((one) => one.repo === repo) }} />
          <section class={`card ${card.status}`} aria-label="State">
            <div class="state">
              <Status card={card} />
              <div>
                <Situation card={card} />
              </div>
            </div>
          </section>
        </>
      )}
      {site.local && local.IssuePanel && <local.IssuePanel {...subject} />}
      <LiveOutput {...subject} isRunning={card?.running?.role !== undefined} />
      <Pending of={history}>
        {({ events, earlier, total, byStage }) => (
          <div class="with-aside">
            <Timeline events={events} earlier={earlier} />
            <Panel
              title="Cost by stage"
              note={total.runs > 0 && `${money(total.costUsd)} in ${counted(total.runs, 'run')}`}
            >
              <div class="stack">
                <CostBars of={byStage} />
                {total.runs > 0 && (
                  <p class="facts muted">
                    <span>{compact(total.tokens)} tokens</span>
                    <span>{duration(total.seconds)} of agent time</span>
                    {total.unpriced > 0 && <span>{counted(total.unpriced, 'run')} without a price</span>}
                  </p>
                )}
                <p class="links">
                  <a href={href('/analytics', { ...subject, period: 'all' })}>Its analytics</a>
                  {site.keeps.trajectories && (
                    <a href={href('/runs', { ...subject, period: 'all' })}>Its runs, step by step</a>
                  )}
                </p>
              </div>
            </Panel>
          </div>
        )}
      </Pending>
    </>
  );
}
