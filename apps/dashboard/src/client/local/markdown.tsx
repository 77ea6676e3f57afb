import { Parser, type Node } from 'commonmark';
import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { visible } from '../format.ts';
import { href } from '../router.ts';

const DEEPEST = 24;
const PLAIN_TAGS: Partial<Record<Node['type'], 'em' | 'strong' | 'blockquote' | 'li'>> = {
  emph: 'em',
  strong: 'strong',
  block_quote: 'blockquote',
  item: 'li',
};

/** Builds elements, never markup. HTML shows as the text that it is, and images are not loaded. */
export function Markdown({ text, ours }: { text: string; ours: boolean }): VNode {
  const drawn = useMemo(
    () => inside(new Parser().parse(visible(ours ? withoutTrappings(text) : text)), 0),
    [text, ours],
  );
  return <div class="local-markdown">{drawn}</div>;
}

/** The daemon writes for GitHub: an emoji's name, small print and hidden markers. Agents cannot write a marker. */
function withoutTrappings(text: string): string {
  return text
    .replace(/^(#* ?):[a-z_]+: /, '$1')
    .replaceAll(/^<sub>(.*)<\/sub>$/gm, '$1')
    .replaceAll(/<!--orchestrator-[^\n>]*-->/g, '');
}

function inside(parent: Node, depth: number): ComponentChildren[] {
  const children = [];
  for (let node = parent.firstChild; node; node = node.next) children.push(draw(node, depth + 1));
  return children;
}

function draw(node: Node, depth: number): ComponentChildren {
  if (depth > DEEPEST) return '[nested too deeply to show]';
  const { type, literal } = node;
  if (type === 'text') return node.parent?.type === 'link' ? literal : withReferences(literal ?? '');
  if (type === 'html_inline') return literal;
  if (type === 'code') return <code>{literal}</code>;
  if (type === 'code_block' || type === 'html_block') return <pre>{literal}</pre>;
  if (type === 'softbreak' || type === 'linebreak') return <br />;
  if (type === 'thematic_break') return <hr />;

  const children = inside(node, depth);
  // CommonMark has no tables. In a fixed width, their columns at least line up.
  if (type === 'paragraph' && node.firstChild?.literal?.startsWith('|')) return <pre>{children}</pre>;
  if (type === 'heading') return <h3>{children}</h3>;
  if (type === 'list')
    return node.listType === 'bullet' ? <ul>{children}</ul> : <ol start={node.listStart}>{children}</ol>;
  if (type === 'link' || type === 'image') {
    const address = node.destination ?? '';
    if (!/^https?:\/\//i.test(address)) return children;
    return (
      <a href={address} title={address} target="_blank" rel="noreferrer">
        {children.length > 0 ? children : address}
      </a>
    );
  }
  const Tag = PLAIN_TAGS[type] ?? 'p';
  return <Tag>{children}</Tag>;
}

function withReferences(text: string): ComponentChildren[] {
  return text
    .split(/(?<![\w/])(#\d{1,9})\b/)
    .map((piece, index) => (index % 2 === 0 ? piece : <a href={href(`/issues/${piece.slice(1)}`)}>{piece}</a>));
}
