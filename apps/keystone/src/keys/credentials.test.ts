import { afterMove, nextMove } from './credentials';

/** Each state of the keys through `rotations` rotations, with the move that led to it. */
function history(first, rotations) {
  const states = [{ keys: first }];
  for (let made = 0; made < rotations;) {
    const { keys } = states.at(-1);
    const move = nextMove(keys);
    states.push({ move, keys: afterMove(keys, move, () => `new-${++made}`) });
  }
  return states;
}

test('two rotations go from the first two keys to two others, and a key is dropped only in the second', () => {
  expect(history(['S', 'P'], 2).map(({ keys }) => keys.join(' '))).toEqual([
    'S P',
    'S P S',
    'new-1 P S',
    'new-1 S S',
    'new-1 S new-1',
    'new-2 S new-1',
  ]);
});

test.each([[['S', 'P']], [['same', 'same']], [['S', 'O', 'P']]])(
  'from %j, a pod that reads any mix of two consecutive states has every key that is in use',
  (first) => {
    const states = history(first, 4);
    // A migration, which precedes every move but a promotion, leaves the rows under one key.
    let inUse = new Set(first.slice(1));
    for (const [index, { move, keys }] of states.slice(1).entries()) {
      const before = states[index].keys;
      if (move !== 'promote') inUse = new Set([before.at(-1)]);
      inUse.add(keys.at(-1));
      const steady = keys.filter((key, file) => key === before[file]);
      expect(steady).toEqual(expect.arrayContaining([...inUse]));
    }
  },
);
