import { readFileSync, writeFileSync } from 'node:fs';
import { groupBy } from '@plinth/api-kubernetes';
import { type Figure, isMet, shown } from './figure';

const PAGE = 'docs/performance.md';

const amount = (value: number, unit: string) => `${shown(value)} ${unit}`.trim();

function passMarkOf({ atMost, atLeast, unit }: Figure): string {
  if (atLeast !== undefined) return `at least ${amount(atLeast, unit)}`;
  return atMost === undefined ? '' : `at most ${amount(atMost, unit)}`;
}

/** The first row is the heading. */
export const rowsOf = (figures: readonly Figure[]): string[][] => [
  ['Measure', 'Of', 'Result', 'Pass mark', 'Detail'],
  ...[...groupBy(figures, ({ group }) => group).values()].flatMap((ofGroup) =>
    ofGroup.map((figure, index) => [
      index === 0 ? figure.group : '',
      figure.what,
      amount(figure.value, figure.unit) + (isMet(figure) ? '' : ', **missed**'),
      passMarkOf(figure),
      figure.detail ?? '',
    ]),
  ),
];

/** Puts the figures into one of the page's two tables. */
export function writePage(name: 'figures' | 'scale', figures: readonly Figure[], machine: string): void {
  const [heading = [], ...rows] = rowsOf(figures);
  const table = [heading, heading.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
  const block = `\nMeasured on ${machine}.\n\n<!-- prettier-ignore -->\n${table}\n\n`;
  writeFileSync(
    PAGE,
    readFileSync(PAGE, 'utf8').replace(
      new RegExp(`(<!-- ${name} -->\\n)[^]*(<!-- end of ${name} -->)`),
      (_all, open: string, close: string) => open + block + close,
    ),
  );
}
