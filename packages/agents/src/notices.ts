import type { FailureClass } from './backend.ts';
import { recognise, type Signatures } from './signatures.ts';

const LONGEST_NOTICE = 2000;

/** Each spans a whole message, so that prose which mentions a notice, or even opens with one, does not match. */
const NOTICES: Signatures = [
  [/^You['’](ve hit your [\w -]*limit|re out of [\w ]*usage)( [·∙] resets [^.\n]+)?\.?$/i, 'usage_limit'],
  [/^You['’]ve hit your usage limit\b.*\btry again (at|in|later)[^.\n]*\.?$/i, 'usage_limit'],
  [/^[\w -]{1,20} limit reached [·∙] resets [^.\n]+\.?$/i, 'usage_limit'],
  [/^Claude (AI )?usage limit reached(\|\d+|\. Your limit will reset at [^.\n]+)?\.?$/i, 'usage_limit'],
  [/^API Error: (429|5\d\d) \{[^]*\}$/, 'transient'],
  // A reason follows the status with a capital or a bracket. A sentence about the status goes on in lower case.
  [/^API Error: (Repeated )?(429|5\d\d)( ([A-Z(]|overloaded|status code|upstream).*)?$/, 'transient'],
];

/** The failure that a final message stands for, if it is a provider's notice and nothing else. */
export function noticeIn(message: string): FailureClass | undefined {
  return message.length > LONGEST_NOTICE ? undefined : recognise(NOTICES, message.trim())?.class;
}
