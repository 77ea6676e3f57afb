import type { VNode } from 'preact';
import type { Fields } from '../../answers.ts';
import { textOf } from '../../fields.ts';
import { visible } from '../format.ts';

const LABELS: Readonly<Record<string, string>> = {
  assistant_message: 'agent',
  user_message: 'user',
  tool_call: 'tool',
  tool_result: 'result',
};
const SHORT = 100;

/** What an agent said is shown whole. What went to or came from a tool is folded, unless it is short. */
export function Step({ step, open }: { step: Fields; open?: boolean }): VNode {
  const kind = textOf(step['kind']);
  const name = textOf(step['name']);
  const content = visible(textOf(step['content'])).trimEnd();
  const isSpeech = kind.endsWith('_message') || (kind === 'unsupported_item' && name === 'failure');
  const look =
    kind === 'tool_call' ? 'call' : isSpeech ? (kind === 'unsupported_item' ? 'failure' : 'speech') : 'result';
  return (
    <li class={`step ${look}`}>
      <span class="who clipped">{(kind !== 'tool_result' && name) || (LABELS[kind] ?? 'other')}</span>
      {isSpeech || (content.length <= SHORT && !content.includes('\n')) ? (
        <pre>{content}</pre>
      ) : (
        <details open={open}>
          <summary class="clipped">{content.slice(0, 2 * SHORT)}</summary>
          <pre>{content}</pre>
        </details>
      )}
    </li>
  );
}
