import type { VNode } from 'preact';
import type { Analytics, SkillUse } from '../../answers.ts';
import { counted, exact, percent } from '../format.ts';
import { Bars, type Bar } from '../parts/bars.tsx';
import { Empty, Panel } from '../parts/page.tsx';

function barOf({ name, level, offered, used, mentioned }: SkillUse): Bar {
  const notes = [offered > 0 ? `used in ${exact(used)} of ${exact(offered)}` : 'never offered'];
  if (mentioned > 0) notes.push(`only mentioned in ${exact(mentioned)}`);
  return {
    label: (
      <>
        {name} <span class="muted">{level}</span>
      </>
    ),
    size: offered && used / offered,
    value: percent(used, offered),
    note: notes.join(', '),
  };
}

export function Skills({ skills: { sessions, uses } }: Pick<Analytics, 'skills'>): VNode {
  return (
    <Panel title="Skill adoption" note={sessions > 0 && counted(sessions, 'session')}>
      {sessions === 0 && uses.length === 0 ? (
        <Empty title="No skills are recorded">
          With <code>TRACK_SKILL_TRIGGERS=on</code>, this shows which skills the agents' sessions load.
        </Empty>
      ) : (
        <Bars of={uses.map(barOf)} whole={1} ifNone="No session had a skill" />
      )}
    </Panel>
  );
}
