import { hiddenAt, type Cut } from './hidden-syntax.ts';
import { joined, runsOf, type Line } from './markdown.ts';

/** An escape, an autolink, backticks, whatever may open or close something hidden, and a blank line. */
const TOKEN = /\\[!-/:-@[-`{-~]|<[a-z][a-z\d+.-]+:[^\s<>]*>|`+|!?\[|[\]<]|\n[ \t]*(?=\n)/gi;
const CODE_SPAN = /(`+)(?!`).*?(?<!`)\1(?!`)/y;
/** Nothing after an opening fence is shown, and only the name of a language has any effect. */
const FENCE_TAIL = /([`~]{3,}[ \t]*[\w+#.-]{0,20}).*/s;
/** Characters that show as nothing, but not line breaks, tabs, or the joiners and selectors that emoji and scripts need. */
const INVISIBLE = /(?![\t\n]|\u200c|\u200d|\ufe0f)[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;
/** These can spell out a whole text unseen, and no code needs them. */
const TAGS_AND_SELECTORS = /[\u{e0000}-\u{e0fff}]/gu;

/** What a person sees of a text on GitHub, so that an agent gets no instructions that others cannot read. */
export function visible(text: string): string {
  const labels = new Set(text.toLowerCase().match(/\[[^[\]\n]+\](?!:)/g));
  const shown = runsOf(text).map(({ isCode, lines }) =>
    isCode ? lines.map(shownOfCode).join('\n') : shownOfProse(lines, labels).replaceAll(INVISIBLE, ''),
  );
  return shown.join('\n').replaceAll(TAGS_AND_SELECTORS, '');
}

function shownOfCode({ text, block }: Line): string {
  return block === 'fence' ? text.replace(FENCE_TAIL, '$1') : text;
}

/** Reads from left to right, since whichever of a code span, a tag and a comment opens first swallows the others. */
function shownOfProse(lines: readonly Line[], labels: ReadonlySet<string>): string {
  const prose = joined(lines);
  const blocks = lines.flatMap(({ text, block }) => Array.from({ length: text.length + 1 }, () => block));
  const source = { prose, labels, unclosed: new Set<string>() };
  const tokens = new RegExp(TOKEN);
  const shown: string[] = [];
  /** For each open bracket that begins an image, where its description starts in `shown`. */
  let brackets: (number | undefined)[] = [];
  // After a stray backtick, what looks like a code span may not be one.
  let trustsSpans = true;
  let from = 0;

  for (let found = tokens.exec(prose); found; found = tokens.exec(prose)) {
    const { 0: token, index } = found;
    const block = blocks[index];
    let cut: Cut | undefined;
    shown.push(prose.slice(from, index));

    if (token.startsWith('\n')) [trustsSpans, brackets] = [true, []];
    else if (block === 'html') {
      // Nothing but HTML has any meaning here.
      cut = token.startsWith('<') ? hiddenAt(source, index, block) : undefined;
      cut ??= { kept: token.charAt(0), end: index + 1 };
    } else if (token.startsWith('`')) {
      CODE_SPAN.lastIndex = index;
      trustsSpans &&= CODE_SPAN.test(prose);
      if (trustsSpans) cut = { kept: prose.slice(index, CODE_SPAN.lastIndex), end: CODE_SPAN.lastIndex };
    } else if (token === ']' && brackets.length > 0) {
      const description = brackets.pop();
      cut = hiddenAt(source, index, block);
      if (description !== undefined && (cut || prose[index + 1] === '[')) shown.length = description;
    } else if (token === '<' || token.endsWith('[')) {
      cut = token.length === 1 ? hiddenAt(source, index, block) : undefined;
      if (!cut && /^!?\[/.test(token)) brackets.push(token === '![' ? shown.length + 1 : undefined);
    }
    shown.push(cut?.kept ?? token);
    from = tokens.lastIndex = cut?.end ?? index + token.length;
  }
  return shown.join('') + prose.slice(from);
}
