import { compareText } from '@plinth/api-kubernetes';
import { isPastLimit, parseDocument } from '@plinth/yaml';
import { isMap, isScalar, Scalar, visit } from 'yaml';
import { PARAMETERS } from './passwords';

// TripleO's environment file. Values are kept as written, never as read: `007` or `1e3` would not survive a round trip.

const SECTION = 'parameter_defaults';

export const EMPTY_FILE = `${SECTION}: {}\n`;

/** TripleO's own file has about 15,000 characters. */
const MAX_LENGTH = 128 * 1024;

const parse = (text: string) => parseDocument(text, { schema: 'failsafe', maxLength: MAX_LENGTH });

const isNull = (node: unknown) =>
  node === null ||
  (isScalar(node) && node.type === Scalar.PLAIN && /^(|~|null|Null|NULL)$/.test(node.source ?? ''));

/** The parameters that the file lacks, or what is wrong with it. A fault never quotes the file. */
export function inspectFile(text: string): { readonly lacking: string[] } | { readonly fault: string } {
  if (text.includes('\ufffd')) return { fault: 'is not UTF-8 text' };
  const document = parse(text);
  const [error] = document.errors;
  if (error && isPastLimit(error)) return { fault: `is too large: ${error.message}` };
  if (error) return { fault: `is not valid YAML (${error.code} in line ${error.linePos?.[0].line ?? 1})` };
  const section = document.get(SECTION);
  if (!isMap(section)) return { fault: `has no map ${SECTION}` };
  // A parameter that a merge key supplies would seem to be missing, and a generated value would override it.
  if (section.has('<<')) return { fault: `has a merge key (<<) in ${SECTION}` };
  const names = [...PARAMETERS.keys()].sort(compareText);
  const nulls = names.filter((name) => section.has(name) && isNull(section.get(name, true) ?? null));
  return nulls.length > 0
    ? { fault: `has no value for ${nulls.join(', ')}` }
    : { lacking: names.filter((name) => !section.has(name)) };
}

/** `text` must have passed `inspectFile`. Each value goes where its name sorts. */
export function withParameters(text: string, values: ReadonlyMap<string, unknown>): string {
  const document = parse(text);
  const section = document.get(SECTION);
  if (!isMap(section)) throw new Error(`the passwords have no map ${SECTION}`);
  section.flow = false;
  for (const [name, value] of values) {
    const node = document.createNode(value);
    // In quotes, or a password of digits would be read as a number.
    visit(node, {
      Scalar(role, scalar) {
        if (role !== 'key')
          scalar.type = String(scalar.value).includes('\n') ? Scalar.BLOCK_LITERAL : Scalar.QUOTE_DOUBLE;
      },
    });
    const next = section.items.findIndex(
      ({ key }) => isScalar(key) && compareText(String(key.value), name) > 0,
    );
    section.items.splice(next < 0 ? section.items.length : next, 0, document.createPair(name, node));
  }
  return document.toString({ lineWidth: 0 });
}
