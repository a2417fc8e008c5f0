import fc from 'fast-check';
import { actionFor, shardOf } from './assignment';

test('a namespace keeps its shard from release to release, and namespaces spread evenly', () => {
  expect(['default', 'openstack', 'cloud-1'].map((namespace) => shardOf(namespace, 4))).toEqual([1, 2, 3]);
  const counts = [0, 0, 0, 0];
  for (let index = 0; index < 4000; index++) counts[shardOf(`cloud-${index}`, 4)]++;
  expect(Math.min(...counts)).toBeGreaterThan(900);
});

/** Lets the replicas move in turn until none wants to, and returns each one's number of shards. */
function settle(replicas, states, shards) {
  const state = (holder, wantedBy = '') => ({ holder, wantedBy, shards, freeAt: holder ? 1 : 0 });
  for (let round = 0, moved = true; moved; round++) {
    if (round > 50) throw new Error('they never settle');
    moved = false;
    for (const me of replicas) {
      for (let index = 0; index < shards; index++) {
        const { holder, wantedBy } = states.get(index) ?? {};
        const next = { claim: state(me), yield: state(wantedBy), ask: state(holder, me) }[
          actionFor(index, { states, me, shards, now: 0 })
        ];
        if (next) states.set(index, next);
        moved ||= next !== undefined;
      }
    }
  }
  return replicas.map((replica) => [...states.values()].filter(({ holder }) => holder === replica).length);
}

test('whichever replicas come and go, every shard ends up held, in shares that differ by one at most', () => {
  const crews = fc.array(fc.uniqueArray(fc.constantFrom(...'abcdef'), { minLength: 1 }), { minLength: 1 });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 9 }), crews, (shards, history) => {
      const states = new Map();
      for (const replicas of history) {
        for (const [index, state] of states)
          if (!replicas.includes(state.holder)) states.set(index, { ...state, freeAt: 0 });
        const shares = settle(replicas, states, shards);
        expect(shares.reduce((sum, share) => sum + share)).toBe(shards);
        expect(Math.max(...shares) - Math.min(...shares)).toBeLessThanOrEqual(1);
      }
    }),
  );
});

const held = (holder, shards, freeAt = 1) => ({ holder, wantedBy: '', shards, freeAt });

test.each([
  ['waits while a Lease is held with another number', 0, [[7, held('other', 8)]], 'wait'],
  ['goes on once that Lease has expired', 0, [[7, held('other', 8, 0)]], 'claim'],
  ['takes no later shard before the first has settled the number', 1, [], 'wait'],
  [
    'gives a shard up if the first says another number',
    1,
    [
      [0, held('other', 8)],
      [1, held('me', 4)],
    ],
    'yield',
  ],
])('a replica with four shards %s', (_name, index, states, action) => {
  expect(actionFor(index, { states: new Map(states), me: 'me', shards: 4, now: 0 })).toBe(action);
});
