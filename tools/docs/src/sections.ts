import { builtInPlugins, stateDiagramOf } from '@org/cli';
import { parksEndedBy, Registry, type Park } from '@org/registry';

const registry = new Registry(builtInPlugins);

function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const lines = [header, header.map(() => '---'), ...rows];
  return lines.map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`).join('\n');
}

function settings(): string {
  const rows = [...registry.settings.values()].map(({ name, fallback, shownDefault, meaning }) => [
    `\`${name}\``,
    shownDefault ?? (fallback ? `\`${fallback}\`` : 'none'),
    meaning,
  ]);
  return table(['Variable', 'Default', 'Meaning'], rows);
}

function stages(): string {
  const rows = registry.stages.map(({ label, description = '' }) => [label ? `\`${label}\`` : 'none', description]);
  return table(['Label', 'Meaning'], rows);
}

function graph(): string {
  return ['```mermaid', stateDiagramOf(registry), '```'].join('\n');
}

function endingsOf(reason: string, { endsOn, replyTo, heals, retries }: Park): string {
  const commands = [...registry.commands.values()].filter((command) => parksEndedBy(command).includes(reason));
  const ways = [
    ...[endsOn]
      .flat()
      .map((way) => (way === 'continue' ? '`continue`' : `a reply${replyTo ? ` to the ${replyTo}` : ''}`)),
    ...commands.map(({ word }) => `\`${word}\``),
    ...(heals ? ['itself, once the cause is gone'] : []),
    ...(retries ? ['a quiet retry'] : []),
  ];
  return ways.join('; ') || 'a relabel';
}

function parks(): string {
  const rows = [...registry.parks]
    .toSorted(([a], [b]) => a.localeCompare(b))
    .map(([reason, park]) => [`\`${reason}\``, park.summary ?? '', endingsOf(reason, park)]);
  return table(['Reason', 'What happened', 'Ended by'], rows);
}

const SECTIONS: Readonly<Record<string, () => string>> = { settings, stages, graph, parks };

/** Rewrites whatever stands between `<!-- generated: name -->` and `<!-- end -->`. */
export function regenerate(page: string): string {
  return page.replaceAll(
    /(<!-- generated: (\w+) -->)[^]*?(<!-- end -->)/g,
    (_, start: string, name: string, end: string) => {
      const section = SECTIONS[name];
      if (!section) throw new Error(`There is no generated section "${name}".`);
      return [start, section(), end].join('\n');
    },
  );
}
