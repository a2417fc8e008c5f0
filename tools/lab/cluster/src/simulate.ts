import { setTimeout } from 'node:timers/promises';
import type { Kind, KubeObject, ObjectRef } from '@plinth/api-kubernetes';
import { type ApiClient, createLogger, Informer } from '@plinth/runtime';
import type { Lab } from './lab';

/** Acts on the latest version of an object. It is called again if it throws, which is also how it waits. */
export type Behaviour<T> = (object: T, client: ApiClient) => Promise<unknown>;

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
      } catch {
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
