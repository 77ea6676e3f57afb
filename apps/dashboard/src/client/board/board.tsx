import type { PostedCard } from '@org/telemetry';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { BoardAnswer } from '../../answers.ts';
import { useApi } from '../api.ts';
import { capitalised, counted, spaced } from '../format.ts';
import { local } from '../local/index.tsx';
import { Badge, Empty, Heading, Pending } from '../parts/page.tsx';
import { useSite } from '../site.ts';
import { Card } from './card.tsx';
import { DaemonNotice } from './daemon-notice.tsx';
import { Ended } from './ended.tsx';
import { urgencyOf } from './state.tsx';

interface Cards {
  readonly cards: readonly PostedCard[];
}

export function BoardPage(): VNode {
  const board = useApi<BoardAnswer>('/board', 2000);
  const open = board.data?.cards.filter(({ status }) => status !== 'ended') ?? [];
  const needy = open.filter(({ status }) => status === 'needs_you').length;
  return (
    <>
      <Heading
        title="Board"
        tab={needy > 0 ? `(${needy}) Board` : undefined}
        note={open.length > 0 && <Hosts cards={open} />}
      >
        {useSite().local && local.BoardActions && <local.BoardActions />}
      </Heading>
      <Pending of={board}>
        {({ cards, daemon }) => (
          <>
            {(cards.length > 0 || daemon.running) && <DaemonNotice daemon={daemon} />}
            {open.length > 0 ? <OpenIssues cards={open} /> : <NothingOpen isServed={daemon.running} />}
            <Ended cards={cards.filter(({ status }) => status === 'ended')} />
          </>
        )}
      </Pending>
    </>
  );
}

function hostsOf(cards: readonly PostedCard[]): string[] {
  return [...new Set(cards.map(({ host }) => host))].sort();
}

function Hosts({ cards }: Cards): VNode {
  const load = (some: readonly PostedCard[]): string =>
    `${counted(some.length, 'open issue')}, ${some.filter(({ status }) => status === 'running').length} running`;
  const hosts = hostsOf(cards);
  if (hosts.length === 1) return <>{load(cards)}</>;
  return (
    <span class="facts">
      {hosts.map((host) => (
        <span key={host}>
          <strong>{host}</strong> has {load(cards.filter((card) => card.host === host))}
        </span>
      ))}
    </span>
  );
}

function NothingOpen({ isServed }: { isServed: boolean }): VNode {
  return (
    <Empty title="No issues are under way">
      {isServed ? (
        'File an issue, and it shows here as soon as it is picked up.'
      ) : (
        <>
          Start the daemon with <code>orchestrator serve</code>, and the issues that it picks up show here.
        </>
      )}
    </Empty>
  );
}

function OpenIssues({ cards }: Cards): VNode {
  const namesHost = hostsOf(cards).length > 1;
  // Not by time, or cards would change places under the pointer.
  const sorted = cards.toSorted(
    (a, b) => urgencyOf(a) - urgencyOf(b) || a.repo.localeCompare(b.repo) || a.issue - b.issue,
  );
  const needy = sorted.filter(({ status }) => status === 'needs_you');
  const others = sorted.filter(({ status }) => status !== 'needs_you');
  const stages = [...new Set([...useSite().stages, ...others.map(({ stage }) => stage)])];
  return (
    <>
      <section class="part" aria-label="Needs you">
        <h2>Needs you {needy.length > 0 && <Badge tone="warn">{needy.length}</Badge>}</h2>
        {needy.length === 0 && <p class="muted">Nothing at the moment.</p>}
        {needy.length > 0 && (
          <div class="needy">
            <Pile cards={needy} namesHost={namesHost} atFirst={12} />
          </div>
        )}
      </section>
      {others.length > 0 && (
        <section class="part" aria-label="Under way">
          <h2>Under way</h2>
          <div class="lanes">
            {stages.map((stage) => {
              const here = others.filter((card) => card.stage === stage);
              const name = capitalised(spaced(stage));
              return (
                here.length > 0 && (
                  <section key={stage} class="lane" aria-label={name}>
                    <h3>
                      {name} <span class="muted">{here.length}</span>
                    </h3>
                    <Pile cards={here} namesHost={namesHost} atFirst={6} />
                  </section>
                )
              );
            })}
          </div>
        </section>
      )}
    </>
  );
}

function Pile({ cards, namesHost, atFirst }: Cards & { namesHost: boolean; atFirst: number }): VNode {
  const [showsAll, setShowsAll] = useState(false);
  return (
    <>
      {cards.slice(0, showsAll ? undefined : atFirst).map((card) => (
        <Card key={`${card.repo}#${card.issue}`} card={card} namesHost={namesHost} />
      ))}
      {cards.length > atFirst && (
        <button class="link" onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? 'Show fewer' : `Show all ${cards.length}`}
        </button>
      )}
    </>
  );
}
