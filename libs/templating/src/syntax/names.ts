import type { Bytes } from '../text/bytes';

/** What is bound to variables' names, in nested scopes. A lookup costs the same however many there are. */
export class Names<T> {
  readonly #bindings = new Map<Bytes, { value: T }[]>();
  readonly #declared: Bytes[] = [];

  /** `$` is always there. */
  constructor(root: T) {
    this.declare('$', root);
  }

  declare(name: Bytes, value: T): void {
    const shadowed = this.#bindings.get(name);
    if (shadowed) shadowed.push({ value });
    else this.#bindings.set(name, [{ value }]);
    this.#declared.push(name);
  }

  find(name: Bytes): { value: T } | undefined {
    return this.#bindings.get(name)?.at(-1);
  }

  /** Forgets afterwards whatever `task` declared. */
  scoped<Result>(task: () => Result): Result {
    const before = this.#declared.length;
    const result = task();
    for (const name of this.#declared.splice(before)) this.#bindings.get(name)?.pop();
    return result;
  }
}
