import type { Budget } from '../budget';
import { type Bytes, bytesOf } from '../text/bytes';
import { type Functions, takes } from './signature';
import { join } from './strings';

const DOTS = '...';

/** At most `width` bytes that include the one at `from`, with dots for what is left out. */
function abbreviate(from: number, width: number, text: Bytes): Bytes {
  if (width < 4 || (from > 0 && width < 7) || text.length <= width) return text;
  const room = width - DOTS.length;
  const start = Math.min(from, text.length - room);
  if (start <= 4) return text.slice(0, room) + DOTS;
  return DOTS + abbreviate(0, room, text.slice(start));
}

function wrap(
  width: number,
  newline: Bytes,
  text: Bytes,
  budget: Budget,
  { breakWords = false } = {},
): Bytes {
  const room = Math.max(width, 1);
  const lines: Bytes[] = [];
  let start = 0;
  while (text.length - start > room) {
    if (text.charAt(start) === ' ') {
      start++;
      continue;
    }
    budget.spend();
    const lastSpace = text.slice(start, start + room + 1).lastIndexOf(' ');
    const end =
      lastSpace >= 0 ? start + lastSpace : breakWords ? start + room : text.indexOf(' ', start + room);
    if (end < 0) break;
    lines.push(text.slice(start, end));
    start = text.charAt(end) === ' ' ? end + 1 : end;
  }
  return join([...lines, text.slice(start)], newline || '\n', budget);
}

/** `nospace` and `initials` take each byte for a Latin-1 character, and so garble what is not ASCII. */
const LATIN1_SPACE = /[\t-\r \x85\xa0]+/;

export const prose: Functions = {
  abbrev: takes.int.text.gives((width, text) => abbreviate(0, width, text)),
  abbrevboth: takes.int.int.text.gives((from, width, text) => abbreviate(from, width, text)),
  wrap: takes.int.text.gives((width, text, budget) => wrap(width, '\n', text, budget)),
  wrapWith: takes.int.text.text.gives((width, newline, text, budget) =>
    wrap(width, newline, text, budget, { breakWords: true }),
  ),
  nospace: takes.text.gives((text) =>
    LATIN1_SPACE.test(text) ? bytesOf(text.split(LATIN1_SPACE).join('')) : text,
  ),
  initials: takes.text.gives((text) =>
    bytesOf(
      text
        .split(LATIN1_SPACE)
        .map((word) => word.charAt(0))
        .join(''),
    ),
  ),
};
