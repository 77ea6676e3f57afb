import type { LiveLine } from '@org/telemetry';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { LiveAnswer } from '../../answers.ts';
import { Result } from '../analytics/last-runs.tsx';
import { api, repeat } from '../api.ts';
import { spaced } from '../format.ts';
import { Ago } from '../parts/ago.tsx';
import { Badge, Panel } from '../parts/page.tsx';
import { Step } from '../parts/steps.tsx';
import { withQuery } from '../router.ts';

const NOTHING: LiveAnswer = { lines: [], offset: 0, skipped: false };
/** How near the end, in pixels, still counts as following it. */
const NEAR = 40;

function useLive(repo: string, issue: number): LiveAnswer {
  const [shown, setShown] = useState(NOTHING);
  useEffect(() => {
    let known = NOTHING;
    return repeat(async () => {
      const path = withQuery('/live', { repo, issue, run: known.run, offset: known.offset });
      // The timeline below reports a server that is down.
      const news = await api<LiveAnswer>(path).catch(() => undefined);
      if (!news || (news.run === known.run && news.offset === known.offset)) return;
      const goesOn = news.run === known.run && news.offset > known.offset && !news.skipped;
      known = goesOn ? { ...known, offset: news.offset, lines: [...known.lines, ...news.lines] } : news;
      setShown(known);
    }, 1000);
  }, [repo, issue]);
  return shown;
}

/** The latest run's steps as they come. It keeps to the end unless the reader has scrolled away. */
export function LiveOutput({
  repo,
  issue,
  isRunning,
}: {
  repo: string;
  issue: number;
  isRunning: boolean;
}): VNode | null {
  const { run, lines, skipped } = useLive(repo, issue);
  const list = useRef<HTMLOListElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current) list.current?.scrollTo(0, list.current.scrollHeight);
  }, [lines]);

  const [first, last] = [lines[0], lines.at(-1)];
  if (!first || !last) return null;
  const steps = lines.filter(({ kind }) => kind !== 'start' && kind !== 'end');
  const note = (
    <span class="row">
      <span class="facts">
        {first.kind === 'start' && <span>{`${first.role} (${first.backend}), ${spaced(first.stage)}`}</span>}
        <Ago at={last.ts} />
      </span>
      <Outcome last={last} isRunning={isRunning} />
    </span>
  );
  return (
    <Panel title="Agent output" note={note}>
      <ol
        ref={list}
        class="steps live"
        tabIndex={0}
        aria-label="Steps"
        onScroll={({ currentTarget: box }) =>
          (follows.current = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR)
        }
      >
        {skipped && <li class="muted">Earlier steps are left out.</li>}
        {steps.length === 0 && <li class="muted">No steps{last.kind === 'end' ? '' : ' yet'}.</li>}
        {steps.map((step, place) => (
          <Step key={`${run} ${place}`} step={step} />
        ))}
      </ol>
    </Panel>
  );
}

function Outcome({ last, isRunning }: { last: LiveLine; isRunning: boolean }): VNode {
  if (last.kind !== 'end') return isRunning ? <Badge tone="busy">Live</Badge> : <Badge tone="plain">Unfinished</Badge>;
  return <Result run={last} />;
}
