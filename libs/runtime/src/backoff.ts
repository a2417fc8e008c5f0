import { setTimeout } from 'node:timers/promises';

/** Doubles with each failure up to `maxMs`. The jitter keeps replicas from retrying in step. */
export function backoffMs(failures: number, baseMs: number, maxMs: number): number {
  return Math.min(maxMs, baseMs * 2 ** Math.max(0, failures - 1)) * (0.75 + Math.random() / 4);
}

/** Ends early, without an error, when `signal` aborts. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => undefined);
}
