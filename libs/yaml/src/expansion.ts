import { type Document, isAlias, isCollection, isMap, isNode, isPair, isScalar, YAMLParseError } from 'yaml';
import { MAX_DEPTH, MAX_FOLLOWED_ALIASES, pastLimit, tooDeep } from './limits';

interface Extent {
  /** The characters that writing out the aliases would add. */
  readonly added: number;
  readonly depth: number;
  /** How often an alias would be followed. The library searches anew each time for one in a merge. */
  readonly aliases: number;
}

const FLAT: Extent = { added: 0, depth: 0, aliases: 0 };

/** What an alias adds inside the node that it names. */
const ENDLESS: Extent = { ...FLAT, added: Infinity };

/** Measures a document as it would be with its aliases written out, and finds repeated keys, in one walk. */
export function inspect(
  document: Document,
  room: number,
): { added: number; excess?: YAMLParseError; duplicates: YAMLParseError[] } {
  const anchors = new Map<string, Extent>();
  const duplicates: YAMLParseError[] = [];

  function measure(node: unknown): Extent {
    if (isPair(node)) return together([node.key, node.value]);
    if (isAlias(node)) {
      const named = anchors.get(node.source) ?? FLAT;
      return { ...named, aliases: named.aliases + 1 };
    }
    if (!isNode(node)) return FLAT;
    if (node.anchor) anchors.set(node.anchor, ENDLESS);
    if (isMap(node)) {
      const keys = new Set();
      for (const { key } of node.items) {
        if (!isScalar(key) || keys.size < keys.add(key.value).size) continue;
        const [start = 0, end = 0] = key.range ?? [];
        if (duplicates.length < 100)
          duplicates.push(new YAMLParseError([start, end], 'DUPLICATE_KEY', 'Map keys must be unique'));
      }
    }
    const inner = isCollection(node) ? together(node.items) : FLAT;
    const extent = { ...inner, depth: inner.depth + Number(isCollection(node)) };
    const [start = 0, end = 0] = node.range ?? [];
    // An anchor of the same name further in has replaced this one.
    if (node.anchor && anchors.get(node.anchor) === ENDLESS)
      anchors.set(node.anchor, { ...extent, added: end - start + extent.added });
    return extent;
  }

  const together = (nodes: readonly unknown[]): Extent =>
    nodes.map(measure).reduce(
      (a, b) => ({
        added: a.added + b.added,
        depth: Math.max(a.depth, b.depth),
        aliases: a.aliases + b.aliases,
      }),
      FLAT,
    );

  const { added, depth, aliases } = measure(document.contents);
  const [offset = 0] = document.contents?.range ?? [];
  if (added > room || aliases > MAX_FOLLOWED_ALIASES)
    return {
      added,
      duplicates,
      excess: pastLimit(offset, 'its aliases expand without end, or to far more than it may hold'),
    };
  return { added, duplicates, excess: depth > MAX_DEPTH ? tooDeep(offset) : undefined };
}
