import fc from 'fast-check';
import { G } from '../../test/fixtures';
import { scale } from './scale';

/** `1!` is the marked VM `x-1`, and `1~` one that is being deleted. */
const vmsOf = (codes) =>
  new Map(
    codes.map((code) => {
      const name = `x-${parseInt(code)}`;
      const annotations = { [`${G}/delete-host`]: code.includes('!') ? 'YES' : 'false' };
      return [
        name,
        { metadata: { name, annotations, deletionTimestamp: code.includes('~') ? 'now' : undefined } },
      ];
    }),
  );
const named = (numbers) => numbers.map((n) => `x-${n}`);

// prettier-ignore
test.each([
  ['new hosts take the lowest free numbers', 4, [1, 10], [], [0, 1, 2, 10], [], false],
  ['a VM names its host without a status', 1, [], ['5'], [5], [], false],
  ['hosts without a VM go first, highest first', 2, [0, 2, 9, 10], ['9!'], [0, 9], [], false],
  ['the marked VM goes, and its host stays meanwhile', 2, [0, 1, 2], ['0', '1!', '2'], [0, 1, 2], [1], false],
  ['a mark alone deletes nothing', 2, [0, 1], ['0', '1!'], [0, 1], [], false],
  ['too few marks delete nothing', 1, [0, 1, 2], ['0', '1!', '2'], [0, 1, 2], [], true],
  ['too many marks delete nothing', 2, [0, 1, 2], ['0!', '1!', '2'], [0, 1, 2], [], true],
  ['a VM that is going counts as gone', 2, [0, 1, 2], ['0!', '1~', '2'], [0, 1, 2], [], false],
  ['a VM that someone deleted is not replaced under another name', 2, [0, 1], ['0', '1~'], [0, 1], [], false],
])('%s', (_name, count, known, vms, hosts, deleted, mismatch) => {
  const { hostnames, toDelete, problem } = scale('X', count, named(known), vmsOf(vms));
  expect([hostnames, toDelete.map(({ metadata }) => metadata.name), problem !== undefined]).toEqual([named(hosts), named(deleted), mismatch]);
});

test('no VM loses its host, and none goes unmarked or below the count', () => {
  const numbers = fc.uniqueArray(fc.nat(12));
  fc.assert(
    fc.property(
      fc.nat(8),
      numbers,
      numbers,
      fc.infiniteStream(fc.constantFrom('', '!', '~', '!~')),
      (count, known, built, signs) => {
        const vms = vmsOf(built.map((n) => `${n}${signs.next().value}`));
        const { hostnames, toDelete } = scale('X', count, named(known), vms);
        const staying = [...vms.values()].filter(
          (vm) => !vm.metadata.deletionTimestamp && !toDelete.includes(vm),
        );
        expect(hostnames).toEqual(expect.arrayContaining([...vms.keys()]));
        expect(hostnames).toHaveLength(Math.max(count, vms.size));
        expect(toDelete.filter(({ metadata }) => metadata.annotations[`${G}/delete-host`] !== 'YES')).toEqual(
          [],
        );
        expect(toDelete.length === 0 || staying.length === count).toBe(true);
      },
    ),
  );
});
