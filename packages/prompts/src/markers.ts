import { createHash } from 'node:crypto';
import { linesOf, spoken } from './markdown.ts';

/** Opens every hidden marker of ours. */
export const MARKER_PREFIX = '<!--orchestrator-';

/** Ends every comment that we post. */
export const COMMENT_MARKER = `${MARKER_PREFIX}comment-->`;

export function marker(text: string): string {
  return `${MARKER_PREFIX}${text}-->`;
}

export function receiptMarker(id: string): string {
  return marker(`receipt:${id}`);
}

/** The marker that identifies one of our comments: the last one before the closing marker. */
export function receiptOf(body: string): string | undefined {
  const [receipt, last] = body
    .trim()
    .split(/[\r\n]+/)
    .slice(-2);
  return last === COMMENT_MARKER && receipt?.startsWith(MARKER_PREFIX) ? receipt : undefined;
}

/** Quoting one of our comments, or showing a marker as code, does not make a comment look like ours. */
export function carriesOurMarker(body: string): boolean {
  const isOurs = (text: string): boolean => text.includes(COMMENT_MARKER) || text.includes(`${MARKER_PREFIX}state`);
  return isOurs(body) && linesOf(body).some((line) => isOurs(spoken(line).replaceAll(/`[^`]*`/g, '')));
}

export function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}
