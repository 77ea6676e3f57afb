import { BOT } from '../names.ts';
import type { World } from '../world.ts';

const SETTLE_MS = 5000;
/** A deed that came this long before a comment may not have been in the reading behind it. */
const BEFORE_A_READING_MS = 45_000;
const ONCE_PER_THREAD = /<!--orchestrator-state|^:wave:/;

/** No comment or child comes twice. Under lag beyond the settle delay one may, and must be withdrawn by the end. */
export function nothingIsDuplicated(world: World): void {
  const check = (): void => {
    const { comments, items } = world.forge;
    const said = comments.filter(({ author }) => author === BOT);
    const children = items.filter(
      (item) => item.author === BOT && !('head' in item) && !item.labels.includes('rejected'),
    );
    const things = [
      ...said.map(({ number, body }) => `on #${number}: ${ONCE_PER_THREAD.exec(body)?.[0] ?? body}`),
      ...children.map(({ body }) => /<!--orchestrator-\w+-child.*?-->/.exec(body!)![0]),
    ];
    const twice = things.find((thing, index) => things.indexOf(thing) < index);
    if (twice) world.fail('duplicates', `Twice ${twice.slice(0, 200)}`);
  };
  world.on('write', ({ what }) => what.startsWith('POST') && world.worstLagMs < SETTLE_MS && check());
  world.on('rest', check);

  // Receipts differ between two plans, so the words count too: saying them again takes a cause.
  const lastSaid = new Map<string, { text: string; runs: number; at: number }>();
  world.on('write', ({ what, detail }) => {
    if (!/^POST .*comments$/.test(what) || (world.worstLagMs >= SETTLE_MS && Date.now() < world.hazyUntil)) return;
    const text: string = JSON.parse(detail).body.split('<!--')[0];
    const runs = world.agents.runs.length;
    const last = lastSaid.get(what);
    const hasCause = last?.runs !== runs || world.people.deeds.some(({ at }) => at > last.at - BEFORE_A_READING_MS);
    if (text && last?.text === text && !hasCause) world.fail('duplicates', `Said again: ${text}`);
    lastSaid.set(what, { text, runs, at: Date.now() });
  });
}
