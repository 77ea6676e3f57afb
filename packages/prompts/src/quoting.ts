import { joined, runsOf } from './markdown.ts';
import { MARKER_PREFIX } from './markers.ts';

const ZERO_WIDTH_SPACE = '\u200b';
const CODE_SPAN = /((?<![`\\])`[^`\n]+`(?!`))/;
/** A stray backtick or raw HTML, beside which something that looks like a code span may not be one. */
const UPSETS_SPANS = /`|<[A-Za-z/!?]/;
const MENTION = /(?<![A-Za-z\d])(@|&commat;|&#0*64;|&#x0*40;)(?=[A-Za-z\d&])/gi;
const CLOSER =
  /\b(c|f|r)(?=(?:lose[sd]?|ix(?:e[sd])?|esolve[sd]?):?\s{0,9}(?:(?:[\w.-]{1,100}\/[\w.-]{1,100})?#\d|GH-\d|https?:\/\/\S{1,300}\/issues\/\d))/gi;
const MAX_PATHS = 20;

/** Makes text that we did not write safe to post: it mentions nobody, closes no issue, hides nothing and forges no marker. */
export function defuse(text: string): string {
  const defused = runsOf(text).map(({ isCode, lines }) => (isCode ? joined(lines) : defuseProse(joined(lines))));
  return breakMarkers(defused.join('\n'));
}

function defuseProse(prose: string): string {
  const pieces = prose.split(CODE_SPAN);
  if (pieces.some((piece, index) => index % 2 === 0 && UPSETS_SPANS.test(piece))) return defuseWords(prose);
  return pieces.map((piece, index) => (index % 2 === 0 ? defuseWords(piece) : piece)).join('');
}

function defuseWords(words: string): string {
  return withoutClosers(words).replaceAll('<!--', '&lt;!--').replaceAll(MENTION, `@${ZERO_WIDTH_SPACE}`);
}

/** Keeps words such as `Closes #1` readable, and stops GitHub acting on them. */
export function withoutClosers(text: string): string {
  return text.replaceAll(CLOSER, `$1${ZERO_WIDTH_SPACE}`);
}

export function quote(text: string): string {
  // Quoted first, since that can turn tab-indented code into prose.
  return defuse(`> ${text.trim().replaceAll(/\r\n?|\n/g, '\n> ')}`);
}

export function codeBlock(text: string): string {
  const fence = '`'.repeat(Math.max(3, longestBackticks(text) + 1));
  return `${fence}text\n${breakMarkers(text.trimEnd())}\n${fence}`;
}

export function inlineCode(text: string): string {
  const line = breakMarkers(text).replaceAll(/\s+/g, ' ');
  const ticks = '`'.repeat(longestBackticks(line) + 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`;
}

export function pathList(paths: readonly string[]): string {
  const shown = paths.slice(0, MAX_PATHS).map((path) => `- ${inlineCode(path)}`);
  return [...shown, ...(paths.length > MAX_PATHS ? [`- and ${paths.length - MAX_PATHS} more`] : [])].join('\n');
}

/** Shortens prose, and says so. */
export function cut(text: string, length: number): string {
  if (text.length <= length) return text;
  const kept = text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
  return `${kept}\n\n_[cut: ${text.length - kept.length} more characters]_`;
}

/** The end of some output, marked if there was more. */
export function endOf(text: string, length: number): string {
  if (text.length <= length) return text;
  return `[earlier output is cut]\n${text.slice(-length).replace(/^[\udc00-\udfff]/, '')}`;
}

/** Joins the parts that are there with blank lines. */
export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** Markers are found in a comment's source, so not even code may hold one. */
function breakMarkers(text: string): string {
  return text.replaceAll(MARKER_PREFIX, MARKER_PREFIX.replace('<!', `<${ZERO_WIDTH_SPACE}!`));
}

function longestBackticks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}
