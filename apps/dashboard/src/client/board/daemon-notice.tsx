import type { VNode } from 'preact';
import type { DaemonState } from '../../answers.ts';
import { Notice } from '../parts/page.tsx';

/** Says so when what the cards show is not being kept up to date. */
export function DaemonNotice({ daemon: { running, problems } }: { daemon: DaemonState }): VNode {
  if (!running) {
    return (
      <Notice tone="warn">
        The daemon is not running, so this is how things stood when it stopped. Start it with{' '}
        <code>orchestrator serve</code>.
      </Notice>
    );
  }
  return (
    <>
      {problems.map(({ repo, problem }) => (
        <Notice key={repo} tone="bad">
          <strong>{repo}</strong> is not being served: {problem}
        </Notice>
      ))}
    </>
  );
}
