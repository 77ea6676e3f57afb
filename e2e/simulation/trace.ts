import type { World } from './world.ts';

/** Has a world tell what happens in it, a line at a time. */
export function trace(world: World, print: (line: string) => void): void {
  const say = (text: string) =>
    print(`${(world.clock.elapsed / 1000).toFixed(2).padStart(8)} ${text.replaceAll(/\s+/g, ' ').slice(0, 230)}`);
  const states = new Map<string, Record<string, unknown>>();
  const changesTo = (comment: string, body: string): string => {
    const [before, after] = [states.get(comment) ?? {}, JSON.parse(/\{.*\}/s.exec(body)![0])];
    states.set(comment, after);
    return Object.keys({ ...before, ...after })
      .filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]))
      .map((key) =>
        after[key] === undefined
          ? `-${key}`
          : /string|number/.test(typeof after[key])
            ? `${key}=${String(after[key]).slice(0, 12)}`
            : key,
      )
      .join(' ');
  };

  world.on('note', say);
  world.on('log', ({ level, subject, text }) => say(`    ${level} ${subject} ${text}`));
  world.on('run', ({ issue, role, stage, mood, prompt }) =>
    say(`RUN #${issue} ${role} in ${stage}, ${mood}: ${prompt.match(/New comments|\w+\d+said/g)?.join(' ') ?? ''}`),
  );
  world.on('write', ({ what, detail, fate }) => {
    const body: string = detail.startsWith('{"body"') ? JSON.parse(detail).body : detail;
    const text = body.includes('<!--orchestrator-state') ? `state: ${changesTo(what, body)}` : body.slice(0, 110);
    say(`  ${what.replace(/\d{6}(\d+)/, '$1')} ${fate ? `(${fate}) ` : ''}${text}`);
  });
}
