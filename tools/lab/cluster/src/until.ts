import { setTimeout } from 'node:timers/promises';

export interface UntilOptions {
  readonly timeoutMs?: number;
  /** The longest pause between two checks. */
  readonly intervalMs?: number;
  /** Stops the wait at once, with the signal's reason. */
  readonly signal?: AbortSignal;
}

/** Repeats `check` until it stops throwing, and returns its result. At the deadline its last error is thrown. */
export async function until<T>(
  check: () => T | Promise<T>,
  { timeoutMs = 40_000, intervalMs = 200, signal }: UntilOptions = {},
): Promise<T> {
  const deadline = performance.now() + timeoutMs;
  for (let delayMs = 10; ; delayMs = Math.min(delayMs * 1.5, intervalMs)) {
    signal?.throwIfAborted();
    try {
      return await check();
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
    await setTimeout(delayMs);
  }
}

/** A pattern for a message that has all of `parts`, in any order. */
export const mentioning = (...parts: readonly string[]): RegExp =>
  new RegExp(parts.map((part) => `(?=.*${part.replace(/[.[\](){}*+?^$|\\]/g, '\\$&')})`).join(''));
