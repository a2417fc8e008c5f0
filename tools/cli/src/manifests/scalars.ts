import type { ScalarTag } from 'yaml';

// What kubectl makes of an unquoted word. That is YAML 1.1 as Go reads it: `on` and `no` are booleans, but a MAC address
// is no number in base 60, and a date stays text.

const tag = (name: string, test: RegExp, resolve: (text: string) => unknown): ScalarTag => ({
  tag: `tag:yaml.org,2002:${name}`,
  default: true,
  test,
  resolve,
});

const spellings = (...words: string[]) =>
  new RegExp(
    `^(${words.flatMap((word) => [word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)]).join('|')})$`,
  );

function integer(text: string): number {
  const digits = text.replace(/^[-+]|_/g, '');
  return (text.startsWith('-') ? -1 : 1) * Number(/^0\d/.test(digits) ? `0o${digits}` : digits);
}

export const KUBECTL_SCALARS: ScalarTag[] = [
  tag('null', spellings('null', '~', ''), () => null),
  tag('bool', spellings('true', 'yes', 'y', 'on'), () => true),
  tag('bool', spellings('false', 'no', 'n', 'off'), () => false),
  tag(
    'int',
    /^[-+]?(0[xX]_*[\da-fA-F][\da-fA-F_]*|0[oO]_*[0-7][0-7_]*|0[bB]_*[01][01_]*|0[0-7_]*|[1-9][\d_]*)$/,
    integer,
  ),
  tag('float', /^[-+]?(\.\d[\d_]*|\d[\d_]*(\.[\d_]*)?)([eE][-+]?\d+)?$/, (text) =>
    Number(text.replaceAll('_', '')),
  ),
];
