import { type Document, isAlias, type Range, visit } from 'yaml';

/** Resolving an alias searches the whole document, so their number is limited. */
export const MAX_ALIASES = 256;

/** How long a YAML text would be with its aliases written out. Infinite if there are too many. */
export function expandedLength(document: Document, length: number): number {
  const anchors = new Map<string, Range>();
  const aliases: { offset: number; length: number }[] = [];
  const addedBetween = (start: number, end: number) =>
    aliases.reduce(
      (sum, alias) => (start <= alias.offset && alias.offset < end ? sum + alias.length : sum),
      0,
    );
  visit(document, {
    Node(_, node) {
      if (isAlias(node)) {
        const [start = 0, end = 0] = anchors.get(node.source) ?? [];
        aliases.push({ offset: node.range?.[0] ?? 0, length: end - start + addedBetween(start, end) });
      } else if (node.anchor && node.range) anchors.set(node.anchor, node.range);
      return aliases.length > MAX_ALIASES ? visit.BREAK : undefined;
    },
  });
  return aliases.length > MAX_ALIASES ? Infinity : length + addedBetween(0, Infinity);
}
