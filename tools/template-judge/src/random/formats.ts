import type { Random } from '@plinth/lab/random';

const directive = (random: Random, flags: string, sizes: readonly string[], verbs: string): string =>
  [
    '%',
    ...random.several(0, 2, () => random.pick(Array.from(flags))),
    random.oneIn(2) ? random.pick(sizes) : '',
    random.oneIn(3) ? `.${random.pick(sizes)}` : '',
    random.pick(Array.from(verbs)),
  ].join('');

const SIZES = ['', '0', '1', '2', '3', '8', '12'];
const ODD_SIZES = [...SIZES, ...SIZES, '[1]', '[2]', '[9]', '[1]2', '[x]', '['];

export const floatFormat = (random: Random): string => directive(random, '+- 0', SIZES, 'vvffFeEggGds');

/** No `*`: a random argument would make a width that is beyond our limits. */
export const anyFormat = (random: Random): string =>
  random
    .several(1, 3, () => directive(random, '+-# 0', ODD_SIZES, 'vvvssddqqxXobOcUtTfzé%'))
    .join(random.pick(['', ':'])) + (random.oneIn(20) ? '%' : '');
