// On Node 20, V8 gives each result of `{ ...a, b }` a hidden class of its own. Making it is slow, it is garbage of the
// old generation, and every later read of the object misses its inline cache. Anything before the spread avoids that.
import { readFile } from 'node:fs/promises';
import ts from 'typescript';

const NO_CHANGE = ' __proto__: Object.prototype,';

/** TypeScript of the same meaning, in which no object literal begins with a spread and then goes on. */
export function withSharedShapes(source) {
  const openings = [];
  const visit = (node) => {
    if (ts.isObjectLiteralExpression(node) && isAffected(node)) openings.push(node.properties.pos);
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile('source.ts', source, ts.ScriptTarget.Latest));
  return [0, ...openings].map((from, index) => source.slice(from, openings[index])).join(NO_CHANGE);
}

// A literal may name its prototype only once.
const isAffected = ({ properties }) =>
  properties.length > 1 &&
  ts.isSpreadAssignment(properties[0]) &&
  !properties.some(({ name }) => name?.text === '__proto__');

/** An esbuild plugin. */
export const sharedShapes = {
  name: 'shared-shapes',
  setup: (build) =>
    build.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      contents: withSharedShapes(await readFile(path, 'utf8')),
      loader: 'ts',
    })),
};
