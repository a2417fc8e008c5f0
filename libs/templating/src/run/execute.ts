import { type Budget, deeper, LIMITS } from '../budget';
import { at, fail } from '../errors';
import { printable, show } from '../format/print';
import { Names } from '../syntax/names';
import type { Body, Program, Statement } from '../syntax/tree';
import type { Bytes } from '../text/bytes';
import { is, isTrue, int, sortedEntries, typeOf, type Value } from '../values/value';
import { evaluate, type Scope, variable } from './evaluate';

/** How a body ended, if not by running out. */
type Jump = 'break' | 'continue' | undefined;

type Of<Type extends Statement['type']> = Statement & { readonly type: Type };

export function execute({ main, templates }: Program, data: Value, budget: Budget): Bytes {
  let output = '';

  function write(text: Bytes): void {
    if (output.length + text.length > LIMITS.outputBytes)
      fail(`the output is longer than ${LIMITS.outputBytes} bytes`);
    budget.spend(text.length / 16);
    output += text;
  }

  function run(body: Body, outer: Scope): Jump {
    const scope = { ...outer, depth: deeper(outer.depth, 'blocks and templates') };
    for (const statement of body) {
      const jump = at(statement.offset, () => perform(statement, scope));
      if (jump) return jump;
    }
    return undefined;
  }

  function perform(statement: Statement, scope: Scope): Jump {
    budget.spend();
    switch (statement.type) {
      case 'text':
        write(statement.text);
        return undefined;
      case 'action': {
        const value = evaluate(statement.pipeline, scope);
        if (statement.pipeline.targets.length === 0) write(show(printable(value), budget));
        return undefined;
      }
      case 'if':
      case 'with':
        return scope.variables.scoped(() => choose(statement, scope));
      case 'range':
        return scope.variables.scoped(() => loop(statement, scope));
      case 'template': {
        const body = templates.get(statement.name) ?? fail(`template "${statement.name}" is not defined`);
        const dot = statement.pipeline && evaluate(statement.pipeline, scope);
        return run(body, { ...scope, dot, variables: new Names<Value>(dot) });
      }
      case 'break':
      case 'continue':
        return statement.type;
    }
  }

  function choose({ type, branches, otherwise }: Of<'if' | 'with'>, scope: Scope): Jump {
    for (const { pipeline, body } of branches) {
      const value = evaluate(pipeline, scope);
      if (isTrue(value)) return run(body, type === 'with' ? { ...scope, dot: value } : scope);
    }
    return run(otherwise, scope);
  }

  function loop({ pipeline, body, otherwise }: Of<'range'>, scope: Scope): Jump {
    const collection = evaluate(pipeline, scope);
    const { targets } = pipeline;
    if (is('int', collection) && targets.length > 1) fail('a range over an integer sets only one variable');
    let isEmpty = true;
    for (const pair of pairsOf(collection, budget)) {
      isEmpty = false;
      budget.spend();
      targets.forEach((name, index) => (variable(name, scope).value = pair.at(index - targets.length)));
      if (scope.variables.scoped(() => run(body, { ...scope, dot: pair[1] })) === 'break') break;
    }
    // In Go, a `break` after `else` ends only that `else`, while a `continue` reaches the loop around it.
    return isEmpty && run(otherwise, scope) === 'continue' ? 'continue' : undefined;
  }

  run(main, { dot: data, variables: new Names<Value>(data), budget, depth: 0 });
  return output;
}

function* pairsOf(collection: Value, budget: Budget): Generator<readonly [key: Value, item: Value]> {
  if (is('map', collection)) yield* sortedEntries(collection, budget);
  else if (is('slice', collection))
    for (const [index, item] of collection.items.entries()) yield [int(index), item];
  else if (is('int', collection))
    for (let value = 0n; value < collection.value; value++) yield [undefined, { ...collection, value }];
  else if (collection !== undefined) fail(`cannot range over ${typeOf(collection)}`);
}
