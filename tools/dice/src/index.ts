import { createHash } from 'node:crypto';

/** The same seed gives the same throws, on any machine. */
export class Dice {
  #block = Buffer.alloc(0);
  #blocks = 0;

  constructor(private readonly seed: number) {}

  /** From 0 to `limit` - 1. */
  below(limit: number): number {
    if (this.#block.length === 0)
      this.#block = createHash('sha512').update(`${this.seed}/${this.#blocks++}`).digest();
    const value = this.#block.readUInt32BE();
    this.#block = this.#block.subarray(4);
    return value % limit;
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<T>(items: readonly T[]): T {
    const item = items[this.below(items.length)];
    if (item === undefined) throw new Error('there is nothing to pick from');
    return item;
  }

  shuffled<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.below(left.length), 1));
  }

  /** Between `least` and `most` results of `make`. */
  several<T>(least: number, most: number, make: () => T): T[] {
    return Array.from({ length: least + this.below(most - least + 1) }, make);
  }
}
