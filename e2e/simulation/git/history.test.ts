import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Git, History } from '@org/git';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Graph } from './graph.ts';
import { historyOf, Objects } from './history.ts';

const step = fc.record({ parent: fc.nat(), path: fc.constantFrom('a', 'b', 'c', 'd') });

/** The same commits in the model and in real git. Each sets one file to one new line. */
function twins(steps: { parent: number; path: string }[]) {
  const directory = mkdtempSync(join(tmpdir(), 'twins-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const objects = new Objects(new Graph());
  const modelled: string[] = [];
  const script = steps.map(({ parent, path }, index) => {
    const from = index === 0 ? undefined : parent % index;
    modelled.push(objects.take(objects.graph.add(modelled[from!], `c${index}`, { [path]: `${index}\n` })));
    return [
      `commit refs/heads/c${index}\nmark :${index + 1}\ncommitter t <t@example.com> ${index + 1} +0000\ndata <<E\nc${index}\nE`,
      ...(from === undefined ? [] : [`from :${from + 1}`]),
      `M 100644 inline ${path}\ndata <<E\n${index}\nE\n\nget-mark :${index + 1}\n`,
    ].join('\n');
  });
  execFileSync('git', ['init', '--quiet', directory]);
  const real = execFileSync('git', ['-C', directory, 'fast-import', '--quiet'], { input: script.join('') });
  return [
    { shas: modelled, history: historyOf(objects, async (work) => work()) },
    {
      shas: real.toString().split('\n'),
      history: new History(new Git(directory), { name: 't', email: 't@example.com' }),
    },
  ];
}

test("the simulation's git answers as the real one does", async () => {
  const agree = fc.asyncProperty(fc.array(step, { minLength: 5, maxLength: 8 }), async (steps) => {
    const [model, real] = await Promise.all(
      twins(steps).map(async ({ shas, history }) => {
        const [a, b] = [shas[steps.length - 1]!, shas[steps.length - 2]!];
        const rebase = await history.rebased(a, b);
        const subjects = async (tip: string) => (await history.commits(tip, [b])).map(({ subject }) => subject);
        return {
          contains: await history.contains(a, b),
          base: shas.indexOf(await history.mergeBase(a, b)),
          commits: await subjects(a),
          touched: (await history.touchedPaths(a, b)).toSorted(),
          merges: await history.mergesCleanly(a, b),
          added: await history.addedLines(b, a, []),
          rebase: rebase.kind === 'clean' ? await subjects(rebase.sha) : 'paths' in rebase && rebase.paths.toSorted(),
        };
      }),
    );
    expect(model).toEqual(real);
  });
  await fc.assert(agree, { seed: 11, numRuns: 15, unbiased: true });
});
