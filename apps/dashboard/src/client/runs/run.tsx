import { Fragment, type VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Fields, Run } from '../../answers.ts';
import { fieldsOf, listOf, numberOf, textOf, tokensOf } from '../../fields.ts';
import { Result } from '../analytics/last-runs.tsx';
import { useApi } from '../api.ts';
import { capitalised, compact, counted, duration, exact, moment, money, spaced, visible } from '../format.ts';
import { IssueLink } from '../parts/links.tsx';
import { Empty, Heading, Notice, Panel, Pending } from '../parts/page.tsx';
import { Stats } from '../parts/stats.tsx';
import { Step } from '../parts/steps.tsx';

const GIVEN = {
  user_input: 'Prompt',
  system_prompt: 'System prompt',
  tools: 'Tools',
  skills_available: 'Skills on offer',
  skills_triggered: 'Skills used',
};

export function RunPage({ id }: { id: string }): VNode {
  const answer = useApi<Run>(`/runs/${id}`);
  return (
    <>
      {answer.error && <Heading title="Run" />}
      <Pending of={answer}>{(run) => <Trajectory {...run} />}</Pending>
    </>
  );
}

function Trajectory({ summary, record }: Run): VNode {
  const { repo, issue, role, backend, stage, ts, tokens, costUsd, steps, toolCalls } = summary;
  const usage = fieldsOf(record['run_usage']);
  const output = visible(textOf(record['output']));
  const facts = (
    <span class="facts">
      <IssueLink repo={repo} issue={issue} />
      <span>{spaced(stage)}</span>
      <span>round {numberOf(record['review_round']) ?? 0}</span>
      <span>{[backend, ...listOf(usage['models']).map(textOf)].join(', ')}</span>
      <span>{moment(ts)}</span>
    </span>
  );
  return (
    <>
      <Heading title={`${capitalised(role || 'agent')} run`} note={facts}>
        {'exit_code' in record && <Result run={record} />}
      </Heading>
      <Stats
        of={[
          ['Cost', money(costUsd), textOf(usage['cost_source']).replace('-', ' ')],
          ['Tokens', compact(tokens), `${compact(numberOf(usage['output_tokens']) ?? 0)} of output`],
          ['Steps', exact(steps), counted(toolCalls, 'tool call')],
          ['Time', duration(numberOf(record['duration_s']))],
        ]}
      />
      <Panel title="What it was given">
        {Object.entries(GIVEN).map(([key, name]) => {
          const value = record[key];
          const text = visible(Array.isArray(value) ? value.map(textOf).join(', ') : textOf(value));
          return (
            text && (
              <details key={key} class="given">
                <summary>{name}</summary>
                <pre>{text}</pre>
              </details>
            )
          );
        })}
      </Panel>
      <Steps record={record} />
      {record['truncated'] === true && (
        <Notice tone="warn">The run was too long to keep whole. Its last steps are missing.</Notice>
      )}
      <Panel title="Last message">
        {output ? <pre class="message">{output}</pre> : <Empty title="It gave none" />}
      </Panel>
    </>
  );
}

function Steps({ record }: { record: Fields }): VNode {
  const [open, setOpen] = useState(false);
  const steps = listOf(record['steps']).map(fieldsOf);
  const turns = new Map(listOf(record['turns']).map((turn) => [fieldsOf(turn)['turn'], fieldsOf(turn)]));
  const toggle = (
    <button class="link" onClick={() => setOpen(!open)}>
      {open ? 'Fold all' : 'Unfold all'}
    </button>
  );
  return (
    <Panel title="Steps" note={steps.length > 0 && toggle}>
      {steps.length === 0 && <Empty title="None was recorded" />}
      <ol class="steps">
        {steps.map((step, place) => {
          const turn = turns.get(step['turn']);
          const opensTurn = turn && steps.findIndex((other) => other['turn'] === step['turn']) === place;
          return (
            <Fragment key={place}>
              {opensTurn && <Turn usage={turn} number={[...turns.values()].indexOf(turn) + 1} />}
              <Step step={step} open={open} />
            </Fragment>
          );
        })}
      </ol>
    </Panel>
  );
}

function Turn({ usage, number }: { usage: Fields; number: number }): VNode {
  const cost = numberOf(usage['cost_usd']);
  return (
    <li class="turn">
      <span class="facts muted">
        <span>Turn {number}</span>
        <span>{compact(tokensOf(usage))} tokens</span>
        {cost !== undefined && <span>{money(cost)}</span>}
      </span>
    </li>
  );
}
