// Users' YAML, parsed at a cost that follows its length. The yaml package alone compares each key with all earlier
// ones, and its guard against aliases misses those of empty lists and of long strings.
import {
  Composer,
  CST,
  Document,
  Lexer,
  LineCounter,
  Parser,
  YAMLParseError,
  type DocumentOptions,
  type SchemaOptions,
  type Tags,
  type YAMLError,
} from 'yaml';
import { inspect } from './expansion';
import {
  MAX_ANCHORS_AND_ALIASES,
  MAX_DEPTH,
  MAX_ITEMS,
  MAX_TOKENS,
  pastLimit,
  TOO_LARGE,
  tooDeep,
} from './limits';

export interface YamlOptions
  extends Pick<DocumentOptions, 'version'>, Pick<SchemaOptions, 'schema' | 'merge'> {
  readonly customTags?: Tags;
  /** The most characters that the text may have, also with its aliases written out. */
  readonly maxLength: number;
  /** The last of two equal keys wins. Without this they are an error. */
  readonly mayRepeatKeys?: boolean;
  readonly lineCounter?: LineCounter;
}

const STARTS_ITEM = new Set(['seq-item-ind', 'map-value-ind', 'explicit-key-ind', 'comma', 'doc-start']);

/** Reading the tokens takes a fraction of the time and none of the memory that parsing them does. */
function excessIn(text: string, maxLength: number): YAMLError | undefined {
  if (text.length > maxLength) return pastLimit(0, `it is longer than ${maxLength} characters`);
  let [tokens, items, references, isScalar] = [0, 0, 0, false];
  for (const token of new Lexer().lex(text)) {
    const type = isScalar ? '' : (CST.tokenType(token) ?? '');
    isScalar = token === CST.SCALAR;
    if (type === 'doc-start') references = 0;
    if (!isScalar && ++tokens > MAX_TOKENS)
      return pastLimit(0, `it has more than ${MAX_TOKENS} words, signs and line breaks`);
    if (STARTS_ITEM.has(type) && ++items > MAX_ITEMS)
      return pastLimit(0, `it has more than ${MAX_ITEMS} items`);
    if ((type === 'anchor' || type === 'alias') && ++references > MAX_ANCHORS_AND_ALIASES)
      return pastLimit(0, `it has more than ${MAX_ANCHORS_AND_ALIASES} anchors and aliases`);
  }
  return undefined;
}

function* tokensOf(text: string, lineCounter: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lineCounter.addNewLine);
  lineCounter.addNewLine(0);
  for (const source of new Lexer().lex(text)) {
    for (const token of parser.next(source)) {
      yield token;
      // Errors after this one would mostly follow from it.
      if (token.type === 'error') return;
    }
    // The stack also holds the document and the current scalar.
    if (parser.stack.length > MAX_DEPTH + 2) throw tooDeep(parser.offset);
  }
  yield* parser.end();
}

/** The library compares each key of an `!!omap` with all earlier ones. Without that tag it is a list, as it is to kubectl. */
const withoutOmap = (customTags: Tags = []): SchemaOptions => ({
  resolveKnownTags: false,
  customTags: (tags) =>
    [...tags, ...customTags].filter((tag) => typeof tag === 'string' || !tag.tag.endsWith(':omap')),
});

const refused = (error: YAMLError): Document => Object.assign(new Document(), { errors: [error] });

/** Each document has its faults in `errors`. A text that is past a limit ends with a document that has only that fault. */
export function parseDocuments(text: string, options: YamlOptions): Document[] {
  const { maxLength, mayRepeatKeys, lineCounter = new LineCounter(), ...schema } = options;
  const documents: Document[] = [];
  try {
    const excess = excessIn(text, maxLength);
    if (excess) throw excess;
    const composer = new Composer({
      ...schema,
      ...withoutOmap(schema.customTags),
      uniqueKeys: false,
      logLevel: 'silent',
    });
    let room = maxLength - text.length;
    for (const document of composer.compose(tokensOf(text, lineCounter), true, text.length)) {
      const found = inspect(document, room);
      if (found.excess) throw found.excess;
      room -= found.added;
      document.errors = [...document.errors.slice(0, 1), ...(mayRepeatKeys ? [] : found.duplicates)];
      documents.push(document);
    }
  } catch (error) {
    if (!(error instanceof YAMLParseError)) throw error;
    documents.push(refused(error));
  }
  for (const error of documents.flatMap(({ errors }) => errors))
    error.linePos = [lineCounter.linePos(error.pos[0])];
  return documents;
}

/** For a text that has to be one document. */
export function parseDocument(text: string, options: YamlOptions): Document {
  const lineCounter = new LineCounter();
  const [first = new Document(), second] = parseDocuments(text, { ...options, lineCounter });
  if (!second) return first;
  const [start = 0] = second.range ?? [];
  const error = new YAMLParseError([start, start + 1], 'MULTIPLE_DOCS', 'Source contains multiple documents');
  first.errors.push(Object.assign(error, { linePos: [lineCounter.linePos(start)] }));
  return first;
}

/** A document's value. Its aliases have been measured, so the library's own guard is off. */
export const valueOf = (document: Document): unknown => document.toJS({ maxAliasCount: -1 });

export const isPastLimit = ({ code }: YAMLError): boolean => code === TOO_LARGE;

/** The value of a text, or what is wrong with it. A fault completes a sentence whose subject is the text. */
export function readYaml(
  text: string,
  options: YamlOptions,
): { value: unknown; fault?: undefined } | { fault: string } {
  const document = parseDocument(text, options);
  const [error] = document.errors;
  if (error && isPastLimit(error)) return { fault: `is too large: ${error.message}` };
  if (error) {
    const { line = 1, col = 1 } = error.linePos?.[0] ?? {};
    return { fault: `is not valid YAML: ${error.message} at line ${line}, column ${col}` };
  }
  try {
    return { value: valueOf(document) };
  } catch (cause) {
    return { fault: `is not valid YAML: ${cause instanceof Error ? cause.message : ''}` };
  }
}
