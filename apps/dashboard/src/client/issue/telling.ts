import { endingOf } from '@org/telemetry/endings';
import type { Fields } from '../../answers.ts';
import { hasFailed, numberOf, textOf, tokensOf } from '../../fields.ts';
import { ENDED_AS } from '../analytics/last-runs.tsx';
import { capitalised, compact, duration, money, spaced } from '../format.ts';
import type { Tone } from '../parts/page.tsx';

export interface Telling {
  readonly headline: string;
  readonly tone: Tone;
  readonly details: readonly string[];
}

const PLACING = new Set(['ts', 'repo', 'issue', 'event', 'stage']);

/** An event in words. One that has none of its own, such as a plugin's, is told by its fields. */
export function tell(record: Fields): Telling {
  const text = (key: string): string => textOf(record[key]);
  const told = (tone: Tone, headline: string, ...details: (string | false)[]): Telling => ({
    tone,
    headline,
    details: details.filter((detail): detail is string => !!detail),
  });
  const role = `The ${text('agent_role') || 'agent'}`;
  const pull = `Pull request${text('pr_number') && ` #${text('pr_number')}`}`;

  switch (text('event')) {
    case 'stage_enter':
      return text('stage') === 'done' ? told('good', 'Done') : told('busy', `Moved to ${spaced(text('stage'))}`);
    case 'stage_evaluation':
      return told('bad', 'A pass failed', 'orchestrator.log has the cause');
    case 'agent_spawn':
      return told('plain', `${role} ${text('session_id') ? 'resumed' : 'started'}`);
    case 'agent_exit': {
      const [seconds, cost, round] = ['duration_s', 'cost_usd', 'review_round'].map((key) => numberOf(record[key]));
      return told(
        hasFailed(record) ? 'bad' : 'plain',
        `${role} ${ENDED_AS[endingOf(record)][0]}`,
        hasFailed(record) && !!record['exit_code'] && `exit code ${text('exit_code')}`,
        text('backend') || text('agent'),
        !!round && `round ${round}`,
        seconds !== undefined && duration(seconds),
        tokensOf(record) > 0 && `${compact(tokensOf(record))} tokens`,
        cost === undefined ? 'no price' : money(cost),
      );
    }
    case 'park_awaiting_human':
      return told('warn', 'Parked for a person', spaced(text('reason')));
    case 'review_verdict':
      return told(text('verdict') === 'approved' ? 'good' : 'warn', `Review: ${spaced(text('verdict'))}`);
    case 'pr_opened':
      return told('plain', `${pull} opened`, text('branch'));
    case 'ready_ping':
      return told('good', `${pull} is ready to merge`);
    case 'pr_merged':
      return told('good', `${pull} merged`);
    case 'pr_closed_without_merge':
      return told('plain', `${pull} closed without a merge`);
    default: {
      const others = Object.keys(record).filter((key) => !PLACING.has(key));
      const shown = (key: string): string => (key.endsWith('sha') ? text(key).slice(0, 7) : text(key));
      return told('plain', capitalised(spaced(text('event'))), ...others.map((key) => `${spaced(key)}: ${shown(key)}`));
    }
  }
}
