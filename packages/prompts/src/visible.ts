import { mapProse } from './markdown.ts';

/** What decides whether a comment is one: a code span, an escape, an opener, a stray backtick or tag, a blank line. */
const TOKEN = /\\[\\`]|(?<!`)(?<ticks>`{1,2})[^`\n]+\k<ticks>(?!`)|<!--|<\?|`|<[A-Za-z/!][a-z]*|\n[ \t]*(?=\n)/gi;
/** These blocks of raw HTML go on past a blank line. */
const LONG_BLOCK = /^<(pre|script|style|textarea)$/i;
const DEFINITION = /^ {0,3}\[([^\]\n]{1,999})\]: *\S+(?: +["'(].*["')])? *$/gm;
/** Characters that show as nothing, but not line breaks, tabs, or the joiners and selectors that emoji and scripts need. */
const INVISIBLE = /(?![\t\n]|\u200c|\u200d|\ufe0f)[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;
/** These can spell out a whole text unseen, and no code needs them. */
const TAGS_AND_SELECTORS = /[\u{e0000}-\u{e0fff}]/gu;

/** What a person sees of a text on GitHub, so that an agent gets no instructions that others cannot read. */
export function visible(text: string): string {
  const labels = new Set(text.toLowerCase().match(/\[[^[\]\n]+\](?!:)/g));
  const ifUsed = (line: string, label: string): string => (labels.has(`[${label.toLowerCase()}]`) ? line : '');
  const shown = mapProse(text, (prose) =>
    withoutComments(prose).replaceAll(DEFINITION, ifUsed).replaceAll(INVISIBLE, ''),
  );
  return shown.replaceAll(TAGS_AND_SELECTORS, '');
}

function withoutComments(prose: string): string {
  const tokens = new RegExp(TOKEN);
  const unclosed = new Set<string>();
  let [shown, from] = ['', 0];
  // After a stray backtick or raw HTML, what looks like a code span may not be one.
  let doubt: 'backtick' | 'html' | 'long block' | undefined;

  for (let found = tokens.exec(prose); found; found = tokens.exec(prose)) {
    const { 0: token, index } = found;
    if (token === '<!--' || token === '<?') {
      const opensLine = /\n {0,3}$/.test(`\n${prose.slice(Math.max(0, index - 4), index)}`);
      const inBlock = opensLine || doubt === 'html' || doubt === 'long block';
      const closer = token === '<!--' ? '-->' : inBlock ? '>' : '?>';
      const end = unclosed.has(closer) ? -1 : prose.indexOf(closer, index + token.length);
      // One that is never closed hides the rest only in a block of HTML.
      if (end < 0 && inBlock) return shown + prose.slice(from, index);
      if (end < 0) unclosed.add(closer);
      else {
        shown += prose.slice(from, index);
        from = tokens.lastIndex = end + closer.length;
      }
    } else if (found.groups?.['ticks']) {
      if (doubt) tokens.lastIndex = index + 1;
    } else if (doubt !== 'long block') {
      if (token.startsWith('\n')) doubt = undefined;
      else if (token.startsWith('<')) doubt = LONG_BLOCK.test(token) ? 'long block' : 'html';
      else if (token === '`') doubt ??= 'backtick';
    }
  }
  return shown + prose.slice(from);
}
