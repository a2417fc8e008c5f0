import { bytesOf, textOf } from '../text/bytes';
import { isSpace, toLower, toUpper } from '../text/unicode';
import { type Func, type Functions, takes } from './signature';

/** Maps each character, given the one before it. The first follows a space. */
const eachChar = (map: (char: string, before: string) => string): Func =>
  takes.text.gives((text, budget) => {
    budget.spend(text.length);
    const chars = Array.from(textOf(text));
    return bytesOf(chars.map((char, index) => map(char, chars[index - 1] ?? ' ')).join(''));
  });

const separatesWords = (char: string): boolean => (char < '\x80' ? !/\w/.test(char) : isSpace(char));

const isConnector = (char: string): boolean => char === '-' || char === '_' || isSpace(char);

function camelCase(text: string): string {
  const chars = Array.from(text);
  const start = chars.findIndex((char) => !isConnector(char));
  // sprig repeats the last character of a text that has nothing but connectors.
  if (start < 0) return text + (chars.at(-1) ?? '');
  const convert = (char: string, index: number): string => {
    if (index < start) return char;
    if (isConnector(char)) return isConnector(chars[index + 1] ?? '-') ? char : '';
    return isConnector(chars[index - 1] ?? '-') ? toUpper(char) : toLower(char);
  };
  return chars.map(convert).join('');
}

const IDEOGRAPHS = String.raw`\u3400-\u4d85\u4e00-\u9fcc\u{20000}-\u{2b81d}`;
const SMALL = String.raw`[^\P{L}\p{Lu}${IDEOGRAPHS}]`;
const WORD_KINDS = ['connector', 'punctuation', 'capital', 'small', 'number', 'other'] as const;

/** A group for each of `WORD_KINDS`. The last capital of `HTTPServer` starts the next word. */
const WORD = new RegExp(
  [
    String.raw`([-_\p{White_Space}]+)`,
    String.raw`(\p{P}+)`,
    String.raw`(\p{Lu}${SMALL}+|\p{Lu}+(?!${SMALL}))`,
    String.raw`(${SMALL}+)`,
    String.raw`(\p{N}+)`,
    String.raw`((?:[^\p{White_Space}\p{P}\p{L}\p{N}]|[${IDEOGRAPHS}])+)`,
  ].join('|'),
  'gu',
);

/** Lower case, with `connector` between words. Digits cling to the small letters after them: `Bld4Floor3rd`. */
function delimit(text: string, connector: string): string {
  const words = Array.from(text.matchAll(WORD), (match) => ({
    text: match[0],
    kind: WORD_KINDS.find((_, index) => match[index + 1] !== undefined),
  }));
  let output = '';
  /** What the output ends in: a separator, a word, or digits that began a word or followed one. */
  let tail: 'separator' | 'word' | 'leading digits' | 'digits' = 'separator';
  for (const [index, { text: word, kind }] of words.entries()) {
    if (kind === 'connector') {
      output += connector.repeat(Array.from(word).length + (tail === 'leading digits' ? 1 : 0));
      tail = 'separator';
    } else if (kind === 'punctuation') {
      output += word;
      tail = 'separator';
    } else if (tail.endsWith('digits') && (kind === 'small' || kind === 'number')) {
      output += word;
    } else if (kind === 'number') {
      output += (tail === 'word' && words[index + 1]?.kind === 'small' ? connector : '') + word;
      tail = tail === 'word' ? 'digits' : 'leading digits';
    } else {
      output += (tail === 'separator' ? '' : connector) + Array.from(word, toLower).join('');
      tail = 'word';
    }
  }
  return output;
}

const converting = (convert: (text: string) => string): Func =>
  takes.text.gives((text, budget) => {
    budget.spend(2 * text.length);
    return bytesOf(convert(textOf(text)));
  });

export const casing: Functions = {
  upper: eachChar(toUpper),
  lower: eachChar(toLower),
  title: eachChar((char, before) => (separatesWords(before) ? toUpper(char) : char)),
  untitle: eachChar((char, before) => (isSpace(before) ? toLower(char) : char)),
  swapcase: eachChar((char) =>
    /[\p{Lu}\p{Lt}]/u.test(char) ? toLower(char) : /\p{Ll}/u.test(char) ? toUpper(char) : char,
  ),
  camelcase: converting(camelCase),
  snakecase: converting((text) => delimit(text, '_')),
  kebabcase: converting((text) => delimit(text, '-')),
};
