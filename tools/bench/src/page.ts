import { readFileSync, writeFileSync } from 'node:fs';
import { groupBy } from '@plinth/api-kubernetes';
import { type Figure, isMet, shown } from './figure';

const [PAGE, CHART] = ['docs/performance.md', 'docs/performance.svg'];
const GENERATED = /(<!-- figures -->\n)[^]*(<!-- end of figures -->)/;

const amount = (value: number, unit: string) => `${shown(value)} ${unit}`.trim();

function targetOf({ atMost, atLeast, unit }: Figure): string {
  if (atLeast !== undefined) return `at least ${amount(atLeast, unit)}`;
  return atMost === undefined ? 'none' : `at most ${amount(atMost, unit)}`;
}

/** The first row is the heading. */
export const rowsOf = (figures: readonly Figure[]): string[][] => [
  ['Measure', 'Of', 'Result', 'Target', 'Detail'],
  ...[...groupBy(figures, ({ group }) => group).values()].flatMap((ofGroup) =>
    ofGroup.map((figure, index) => [
      index === 0 ? figure.group : '',
      figure.what,
      amount(figure.value, figure.unit) + (isMet(figure) ? '' : ', **missed**'),
      targetOf(figure),
      figure.detail ?? '',
    ]),
  ),
];

const [ROW, LEFT, TARGET_WIDTH] = [18, 290, 260];
const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

/** A bar for each figure that has an upper limit, as a share of that limit. */
function chartOf(figures: readonly Figure[]): string {
  const shapes: string[] = [];
  const label = (x: number, y: number, text: string, more = '') =>
    `<text x="${x}" y="${y}"${more}>${escaped(text)}</text>`;
  let y = ROW;
  for (const [group, ofGroup] of groupBy(
    figures.filter(({ atMost }) => atMost),
    ({ group }) => group,
  )) {
    shapes.push(label(10, (y += ROW * 1.5), group, ' font-weight="bold"'));
    for (const figure of ofGroup) {
      const width = Math.round(
        Math.min(1.5, Math.max(0, figure.value / (figure.atMost ?? 1))) * TARGET_WIDTH,
      );
      shapes.push(
        label(LEFT - 8, (y += ROW), figure.what, ' text-anchor="end"'),
        `<rect x="${LEFT}" y="${y - 11}" width="${width}" height="13" fill="${isMet(figure) ? '#4477aa' : '#cc3311'}"/>`,
        label(LEFT + width + 6, y, amount(figure.value, figure.unit) + (isMet(figure) ? '' : ', missed')),
      );
    }
  }
  const x = LEFT + TARGET_WIDTH;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="800" height="${y + ROW}" font-family="sans-serif" font-size="12">`,
    '<rect width="100%" height="100%" fill="white"/>',
    `<line x1="${x}" x2="${x}" y1="${ROW + 6}" y2="${y + 6}" stroke="#999" stroke-dasharray="4"/>`,
    label(x, ROW, 'target', ' text-anchor="middle"'),
    ...shapes,
    '</svg>\n',
  ].join('\n');
}

/** Puts the figures into the page, and draws its chart. */
export function writePage(figures: readonly Figure[], machine: string): void {
  const [heading = [], ...rows] = rowsOf(figures);
  const table = [heading, heading.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
  const block = `\nMeasured on ${machine}.\n\n<!-- prettier-ignore -->\n${table}\n\n`;
  writeFileSync(
    PAGE,
    readFileSync(PAGE, 'utf8').replace(
      GENERATED,
      (_all, open: string, close: string) => open + block + close,
    ),
  );
  writeFileSync(CHART, chartOf(figures));
}
