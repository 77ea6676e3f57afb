import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encode } from './codec.ts';
import { applyChanges, MAX_BODY_LENGTH, PinnedComment, type Change, type State } from './index.ts';

const body = (state: State) => encode('state', state);

/** A thread in memory. `answer` stands between a write that has landed and its caller. */
function thread(...bodies: string[]) {
  const comments = new Map(bodies.map((text, index) => [index + 1, text]));
  const list = () => [...comments].map(([id, text]) => ({ id, body: text }));
  const server = { writes: 0, answer: (text: string) => text };
  const update = async (id: number, text: string) => {
    server.writes++;
    comments.set(id, text);
    return { id, body: server.answer(text) };
  };
  const pinned = new PinnedComment('state', {
    list: async () => list(),
    get: async (id) => list().find((comment) => comment.id === id),
    create: (text) => update(comments.size + 1, text),
    update,
  });
  const read = () => {
    const found = pinned.find(list());
    if ('problem' in found) throw new Error(found.problem);
    return found;
  };
  return { comments, server, pinned, read };
}

test('PIN-1 the first commit creates the one comment, and later ones edit it', async () => {
  const { comments, pinned, read } = thread('Hello');
  await pinned.commit(read(), [{ set: { a: 1 } }]);
  const result = await pinned.commit(read(), [{ set: { b: 2 }, unset: ['a'] }]);
  expect(result).toEqual({ kind: 'committed', pinned: { id: 2, state: { b: 2, rev: 2 } } });
  expect([...comments.values()]).toEqual(['Hello', body({ b: 2, rev: 2 })]);
});

test('of several state comments the lowest id counts, even if it is damaged', () => {
  const { pinned } = thread();
  const later = { id: 10, body: body({ a: 2 }) };
  expect(pinned.find([later, { id: 9, body: body({ a: 1 }) }])).toEqual({ id: 9, state: { a: 1 } });
  expect(pinned.find([later, { id: 9, body: '<!--state {-->' }])).toEqual({ id: 9, problem: expect.any(String) });
});

test.each([{ id: 1, state: {} }, { state: {} }])(
  'PIN-2 damaged state is neither overwritten nor joined by a second comment, from %j',
  async (base) => {
    const { server, pinned } = thread('<!--state {"a": -->');
    expect(await pinned.commit(base, [{ set: { a: 1 } }])).toMatchObject({ kind: 'refused' });
    expect(server.writes).toBe(0);
  },
);

test('PIN-3 a commit keeps what another writer did meanwhile', async () => {
  const { comments, pinned, read } = thread(body({ cost: 0, cursor: 1, ids: [1] }));
  const base = read();
  comments.set(1, body({ cost: 0.1, cursor: 9, ids: [1, 10], unknown: { a: [null] } }));
  await pinned.commit(base, [{ set: { mine: 1 }, add: { cost: 0.2 }, raise: { cursor: 5 }, merge: { ids: [9, 1] } }]);
  expect(read().state).toEqual({ cost: 0.3, cursor: 9, ids: [1, 9, 10], unknown: { a: [null] }, mine: 1, rev: 1 });
});

test('PIN-3 a ledger keeps its newest 500 ids', () => {
  const ids = Array.from({ length: 502 }, (_, index) => index + 1);
  expect(applyChanges({ ids: ids.slice(1, 501) }, [{ merge: { ids: [502, 1] } }])).toEqual({ ids: ids.slice(2) });
});

test('PIN-3 totals, cursors and ledgers come out the same in any order', () => {
  const change = fc.record({
    add: fc.record({ cost: fc.nat(1e6).map((units) => units / 1e4) }),
    raise: fc.record({ cursor: fc.nat() }),
    merge: fc.record({ ids: fc.array(fc.nat(50)) }),
  });
  fc.assert(
    fc.property(fc.array(change), (changes) => {
      expect(applyChanges({}, changes.toReversed())).toEqual(applyChanges({}, changes));
    }),
    { seed: 1 },
  );
});

const before = { rev: 2, owned: 1, needed: { a: 1 } };
test.each<[object, State | undefined, Change]>([
  [{ reason: 'moved', key: 'owned' }, { ...before, owned: true }, { set: { owned: 3 } }],
  [{ reason: 'moved', key: 'owned' }, { ...before, owned: 2 }, { unset: ['owned'] }],
  [{ reason: 'moved', key: 'needed' }, { ...before, needed: { a: 2 } }, { add: { n: 1 } }],
  [{ reason: 'moved', key: 'absent' }, { ...before, absent: 0 }, { add: { n: 1 } }],
  [{ reason: 'stale' }, { ...before, rev: 1 }, { add: { n: 1 } }],
  [{ reason: 'replaced' }, undefined, { add: { n: 1 } }],
  [{ reason: 'overflow' }, before, { set: { text: 'é'.repeat(11_000) } }],
])('PIN-4 nothing is written when %j', async (refusal, now, change) => {
  const { comments, server, pinned, read } = thread(body(before));
  const base = read();
  comments.clear();
  comments.set(now ? 1 : 2, body(now ?? before));
  expect(await pinned.commit(base, [change], ['needed', 'absent'])).toMatchObject({ kind: 'refused', ...refusal });
  expect(server.writes).toBe(0);
});

test('room is exact to the character', async () => {
  const { comments, pinned, read } = thread();
  const text = 'x'.repeat(pinned.room({ text: '', rev: 1 }));
  expect(await pinned.commit(read(), [{ set: { text: `${text}x` } }])).toMatchObject({ reason: 'overflow' });
  await pinned.commit(read(), [{ set: { text } }]);
  expect(comments.get(1)).toHaveLength(MAX_BODY_LENGTH);
});

test('a commit that changes nothing sends nothing', async () => {
  const { server, pinned, read } = thread(body({ a: 1, cursor: 5 }));
  expect(await pinned.commit(read(), [{ set: { a: 1 }, raise: { cursor: 4 } }])).toMatchObject({ kind: 'committed' });
  expect(server.writes).toBe(0);
});

const lost = () => {
  throw new Error('The connection was reset.');
};
test.each([
  ['is lost', lost],
  ['holds another body', () => 'other'],
])('PIN-5 a write whose answer %s is unconfirmed, and the next reading has it once', async (_, answer) => {
  const { comments, server, pinned, read } = thread();
  const base = read();
  server.answer = answer;
  expect(await pinned.commit(base, [{ add: { runs: 1 } }])).toMatchObject({ kind: 'unconfirmed' });
  expect(await pinned.commit(base, [{ add: { runs: 1 } }])).toEqual({ kind: 'refused', reason: 'replaced' });
  expect([...comments.values()]).toEqual([body({ runs: 1, rev: 1 })]);
});

test('a failed read is not taken for a missing comment', async () => {
  const pinned = new PinnedComment('state', { list: lost, get: lost, create: lost, update: lost });
  await expect(pinned.commit({ state: {} }, [{ set: { a: 1 } }])).rejects.toThrow('reset');
});
