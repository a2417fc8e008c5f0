import { setTimeout } from 'node:timers/promises';
import type { Kind, KubeObject, ObjectRef } from '@plinth/api-kubernetes';
import { type ApiClient, ApiError, createLogger, Informer, messageOf } from '@plinth/runtime';
import type { Lab } from './lab';

/** Acts on the latest version of an object. It is called again if it throws, which is also how it waits. */
export type Behaviour<T> = (object: T, client: ApiClient) => Promise<unknown>;

/** A plain Error is how a stand-in waits, and conflicts and outages pass. Anything else would only show as a timeout. */
const isBug = (error: unknown): boolean =>
  error instanceof ApiError
    ? [400, 422].includes(error.code)
    : error instanceof Error && error.name !== 'Error';

/** The loop of a stand-in for someone else's controller. It stops with the lab. Returns the way to wake it by hand. */
export async function simulate<T extends KubeObject>(
  lab: Lab,
  name: string,
  kind: Kind<T>,
  behave: Behaviour<T>,
): Promise<(ref: ObjectRef) => void> {
  const client = lab.connect(`simulated-${name}`);
  /** The objects that are being worked on, and whether each has changed again since. */
  const busy = new Map<string, boolean>();
  let stopped = false;

  const reported = new Set<string>();
  function report(problem: string): void {
    if (!stopped && !reported.has(problem)) process.stderr.write(`${problem}\n`);
    reported.add(problem);
  }

  async function work(ref: ObjectRef): Promise<void> {
    const key = `${ref.namespace ?? ''}/${ref.name}`;
    const isRunning = busy.has(key);
    busy.set(key, true);
    if (isRunning) return;
    for (let delayMs = 20; busy.get(key) && !stopped;) {
      busy.set(key, false);
      const object = informer.store.get(ref);
      try {
        if (object) await behave(object, client);
      } catch (error) {
        if (isBug(error)) report(`the simulated ${name} failed on ${key}: ${messageOf(error)}`);
        busy.set(key, true);
        await setTimeout((delayMs = Math.min(delayMs * 2, 1000)));
      }
    }
    busy.delete(key);
  }

  const informer: Informer<T> = new Informer(kind, {
    client,
    log: createLogger(name, 'silent'),
    onChange: (_before, after) => after && void work(after.metadata),
  });
  lab.onStop(() => {
    stopped = true;
    return informer.stop();
  });
  await informer.start();
  return (ref) => void work(ref);
}
