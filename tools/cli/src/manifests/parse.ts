import { isList, isRecord } from '@plinth/api-kubernetes';
import { messageOf } from '@plinth/runtime';
import { isPastLimit, parseDocuments, valueOf } from '@plinth/yaml';
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, type YAMLError } from 'yaml';
import { type Path, textAt } from '../paths';
import { KUBECTL_SCALARS } from './scalars';
import { MAX_BYTES, type Source } from './sources';

export interface Problem {
  readonly file: string;
  readonly line: number;
  /** Such as `OpenStackNetConfig cloud`. */
  readonly object?: string;
  readonly field?: string;
  readonly message: string;
}

/** One object as a file has it. */
export interface Entry {
  readonly value: unknown;
  readonly file: string;
  /** The line of a field, or else of the nearest one above it that is there. */
  readonly lineOf: (path: Path) => number;
}

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    const parent = isAlias(node) ? node.resolve(document) : node;
    const pair = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === String(step))
      : undefined;
    node = isSeq(parent) ? parent.items[Number(step)] : pair?.value;
    const mark = pair?.key ?? node;
    if (!isNode(mark)) break;
    offset = mark.range?.[0] ?? offset;
  }
  return offset;
}

function explain(error: YAMLError, text: string): string {
  const { code, message, pos } = error;
  if (isPastLimit(error)) return `the file is too large: ${message}`;
  if (code === 'TAB_AS_INDENT')
    return 'this line is indented with a tab, which YAML does not allow; use spaces';
  if (/(:|^ *)\u00a0/m.test(text.slice(pos[0], pos[1] + 200)) && code !== 'DUPLICATE_KEY')
    return 'there is a no-break space here, which YAML takes for text; type a plain space';
  if (code !== 'DUPLICATE_KEY') return `this is not valid YAML or JSON: ${message}`;
  return `the key ${/^[^:\n]{0,80}/.exec(text.slice(pos[0], pos[0] + 80))?.[0] ?? ''} is here twice, and one value would be lost`;
}

function entriesOf(entry: Entry): Entry[] {
  const { value, file, lineOf } = entry;
  if (!isRecord(value) || !textAt(value, 'kind')?.endsWith('List') || !isList(value.items))
    return value === null ? [] : [entry];
  return value.items.flatMap((item, index) =>
    entriesOf({ value: item, file, lineOf: (path) => lineOf(['items', index, ...path]) }),
  );
}

/** The objects of a YAML or JSON file. Lists are opened, and empty documents passed over. */
export function parseSource(source: Source): { entries: Entry[]; problems: Problem[] } {
  const { file } = source;
  if ('problem' in source) return { entries: [], problems: [{ file, line: 1, message: source.problem }] };
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => Math.max(1, lineCounter.linePos(offset).line);
  const options = {
    schema: 'failsafe',
    customTags: KUBECTL_SCALARS,
    merge: true,
    lineCounter,
    maxLength: MAX_BYTES,
  } as const;
  const entries: Entry[] = [];
  const problems: Problem[] = [];
  for (const document of parseDocuments(source.text, options)) {
    const { errors } = document;
    problems.push(
      ...errors.map((error) => ({ file, line: lineAt(error.pos[0]), message: explain(error, source.text) })),
    );
    if (errors.length > 0) continue;
    const lineOf = (path: Path) => lineAt(offsetOf(document, path));
    try {
      // Like kubectl, this converts through JSON, which copies what aliases share.
      const value: unknown = JSON.parse(JSON.stringify(valueOf(document) ?? null));
      entries.push(...entriesOf({ value, file, lineOf }));
    } catch (error) {
      problems.push({ file, line: lineOf([]), message: messageOf(error) });
    }
  }
  return { entries, problems };
}
