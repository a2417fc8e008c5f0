/** Values that sit on the edges of the CRDs' rules. */
const VALUES = [
  null,
  true,
  0,
  -1,
  33,
  1.5,
  2 ** 31,
  [],
  {},
  [null],
  { unknown: 'x' },
  '',
  'x',
  'X y',
  'a.b',
  'rootdisk',
  'x'.repeat(300),
  '192.0.2.1',
  '010.0.0.1',
  '192.0.2.0/33',
  '::ffff:1.2.3.4',
  'FD00::/8',
  'FA-16-3A-00-00-01',
];

const pathsIn = (value, path) => [
  path,
  ...Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, inner]) =>
    pathsIn(inner, [...path, key]),
  ),
];

/** Every field of an object that a mutation may touch. */
export const targetsIn = (object) => [
  ...pathsIn(object.spec, ['spec']),
  ['metadata', 'name'],
  ['metadata', 'labels'],
];

const MOVES = [
  ...VALUES.map((value) => (parent, key) => (parent[key] = value)),
  (parent, key) => (Array.isArray(parent) ? parent.splice(key, 1) : delete parent[key]),
  (parent, key) => (Array.isArray(parent) ? parent.push(parent[key]) : (parent[`${key}s`] = parent[key])),
];

/** A copy with one field replaced, removed or repeated, as the two numbers pick. */
export function mutated(object, where, how) {
  const copy = JSON.parse(JSON.stringify(object));
  const targets = targetsIn(copy);
  const path = targets[where % targets.length];
  MOVES[how % MOVES.length](
    path.slice(0, -1).reduce((inner, key) => inner[key], copy),
    path.at(-1),
  );
  return copy;
}
