import { type Bytes, charOf, codeOf, hex, isInvalid, runesOf } from './bytes';
import { isPrintable } from './unicode';

/** The letter after a backslash, and what it stands for. */
export const ESCAPES: ReadonlyMap<string, string> = new Map(
  Object.entries({ a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v', '\\': '\\' }),
);

const LETTERS = new Map([...ESCAPES].map(([letter, char]) => [char, letter]));

/** A Go literal for `bytes`. */
export function quote(bytes: Bytes, { mark = '"', asciiOnly = false } = {}): Bytes {
  const escape = (rune: Bytes): Bytes => {
    if (isInvalid(rune)) return `\\x${hex(codeOf(rune), 2)}`;
    const letter = rune === mark ? mark : LETTERS.get(rune);
    if (letter) return `\\${letter}`;
    const char = charOf(rune);
    if (isPrintable(char) && !(asciiOnly && rune.length > 1)) return rune;
    const code = codeOf(char);
    return code < 0x80 ? `\\x${hex(code, 2)}` : code < 0x10000 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`;
  };
  return mark + runesOf(bytes).map(escape).join('') + mark;
}

export const fitsInBackquotes = (bytes: Bytes): boolean =>
  runesOf(bytes).every((rune) => (rune.length > 1 ? charOf(rune) !== '\ufeff' : /[\t -_a-~]/.test(rune)));
