import { fail } from './errors';

export const LIMITS = {
  sourceBytes: 256 * 1024,
  outputBytes: 256 * 1024,
  /** Of a variable, field or template. Looking one up is a single step, however long it is. */
  nameBytes: 1000,
  /** Of blocks, parentheses, calls of templates, and values inside values. */
  depth: 100,
  /** For one render. */
  steps: 500_000,
} as const;

const BYTES_PER_STEP = 4;

/**
 * The work that rendering may do. It counts steps, not time, so a template that passes once always passes.
 * Whatever can build more than it was given pays first, which bounds memory too.
 */
export class Budget {
  #left: number;

  /** What is spent here is spent from `shared` too. */
  constructor(
    private readonly steps: number,
    private readonly scope: string,
    private readonly shared?: Budget,
  ) {
    this.#left = steps;
  }

  spend(steps = 1): void {
    this.#left -= steps;
    if (this.#left < 0) fail(`more than ${this.steps} steps are needed for ${this.scope}`);
    this.shared?.spend(steps);
  }

  spendOnBytes(count: number): void {
    this.spend(count / BYTES_PER_STEP);
  }

  /** A search for a substring is quadratic at worst. */
  spendOnSearch(haystack: string, needle: string): void {
    this.spend((haystack.length * needle.length) / 256);
  }

  spendOnSort(texts: readonly string[]): void {
    const bytes = texts.reduce((sum, text) => sum + text.length, 0);
    this.spend((texts.length + bytes / 64) * Math.log2(texts.length + 1));
  }
}

export function deeper(depth: number, what: string): number {
  if (depth >= LIMITS.depth) fail(`${what} are nested more than ${LIMITS.depth} deep`);
  return depth + 1;
}

export function checkName(name: string, offset: number): void {
  if (name.length > LIMITS.nameBytes) fail(`this name is longer than ${LIMITS.nameBytes} bytes`, offset);
}

/** For a walk through a value, which may hold itself. */
export const inside = (depth: number): number => deeper(depth, 'values');
