import { type Bytes, runesOf } from '../text/bytes';

/** One `%…` of a format. */
export interface Directive {
  readonly verb: Bytes;
  readonly plus?: boolean;
  readonly minus?: boolean;
  readonly sharp?: boolean;
  readonly space?: boolean;
  readonly zero?: boolean;
  readonly width?: number;
  readonly precision?: number;
  /** What `%+v` and `%#v` ask for: fields with their names, or Go's syntax. */
  readonly style?: 'named' | 'source';
}

export const PLAIN: Directive = { verb: 'v' };

/** Width counts characters, not bytes. */
export function pad(text: Bytes, { width, minus, zero }: Directive, filler = zero ? '0' : ' '): Bytes {
  if (!width) return text;
  const missing = Math.max(width - runesOf(text).length, 0);
  return minus ? text + ' '.repeat(missing) : filler.repeat(missing) + text;
}

export const signOf = (isNegative: boolean, { plus, space }: Directive): string =>
  isNegative ? '-' : plus ? '+' : space ? ' ' : '';
