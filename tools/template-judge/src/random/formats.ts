import type { Dice } from '@plinth/dice';

const directive = (dice: Dice, flags: string, sizes: readonly string[], verbs: string): string =>
  [
    '%',
    ...dice.several(0, 2, () => dice.pick(Array.from(flags))),
    dice.oneIn(2) ? dice.pick(sizes) : '',
    dice.oneIn(3) ? `.${dice.pick(sizes)}` : '',
    dice.pick(Array.from(verbs)),
  ].join('');

const SIZES = ['', '0', '1', '2', '3', '8', '12'];
const ODD_SIZES = [...SIZES, ...SIZES, '[1]', '[2]', '[9]', '[1]2', '[x]', '['];

export const floatFormat = (dice: Dice): string => directive(dice, '+- 0', SIZES, 'vvffFeEggGds');

/** No `*`: a random argument would make a width that is beyond our limits. */
export const anyFormat = (dice: Dice): string =>
  dice
    .several(1, 3, () => directive(dice, '+-# 0', ODD_SIZES, 'vvvssddqqxXobOcUtTfzé%'))
    .join(dice.pick(['', ':'])) + (dice.oneIn(20) ? '%' : '');
