import { describe, expect, test } from 'vitest';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { replay } from './replay.ts';

describe.each([claude, codex])('RUN-11 a $name run that exits 0', (backend) => {
  const endingWith = (text: string) => {
    const events = [
      { type: 'result', is_error: false, result: text },
      { type: 'item.completed', item: { type: 'agent_message', text } },
      { type: 'turn.completed' },
    ];
    return replay(backend, { events }).transcript;
  };

  test.each([
    ["You've hit your 5-hour limit · resets 11:22am (UTC)", expect.any(Number)],
    ['You’ve hit your limit · resets Jan 5, 3pm (Europe/Berlin)\n', expect.any(Number)],
    ['5-hour limit reached ∙ resets 3pm', expect.any(Number)],
    ['Claude AI usage limit reached|1798888965', 1_798_888_965_000],
    [
      'You’ve hit your usage limit. Upgrade to Pro (https://example.com/pro) or try again at 11:22 AM.',
      expect.any(Number),
    ],
    ["You've hit your usage limit. Try again later.", undefined],
  ])('has hit a usage limit if all it says is %j', (message, resetsAt) => {
    expect(endingWith(message)).toEqual({ failure: { class: 'usage_limit', message, resetsAt } });
  });

  test.each([
    'API Error: 529 {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}',
    'API Error: 529 Overloaded. This is a server-side issue, usually temporary.',
    'API Error: 500 Internal server error',
    'API Error: 503',
  ])('has failed for the time being if all it says is %j', (message) => {
    expect(endingWith(message)).toEqual({ failure: { class: 'transient', message } });
  });

  test.each([
    "The banner now reads: You've hit your 5-hour limit · resets 11:22am (UTC)",
    "> You've hit your 5-hour limit · resets 11:22am (UTC)",
    "You've hit your 5-hour limit · resets 11:22am (UTC)\n\nThat is the text which the test now expects.",
    "You've hit your usage limit is the new wording. Should it name the plan?",
    '`Claude AI usage limit reached|1798888965`',
    'API Error: 529 is now retried three times.',
    'API Error: 500 Internal server error\nwas caused by a missing index, which I added.',
  ])('has answered with %j', (message) => {
    expect(endingWith(message)).toEqual({ message });
  });
});
