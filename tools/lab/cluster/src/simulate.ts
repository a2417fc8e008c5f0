import { setTimeout } from 'node:timers/promises';
import { isRecord, type Kind, type KubeObject, type ObjectRef } from '@plinth/api-kubernetes';
import { type ApiClient, ApiError, createLogger, Informer, messageOf } from '@plinth/runtime';
import type { Lab } from './lab';

/** Acts on the latest version of an object. It is called again if it throws. */
export type Behaviour<T> = (object: T, client: ApiClient) => Promise<unknown>;

/** What a stand-in throws to wait for something that it does not watch. */
export class NotYet extends Error {}

/** Whether a retry is the normal answer. Any other error would show only as a timeout, and so is printed. */
function isTransient(error: unknown): boolean {
  // A namespace that is being deleted answers 403.
  if (error instanceof ApiError) return [403, 404, 409, 429].includes(error.code) || error.code >= 500;
  const isOutage = isRecord(error) && ['ECONNREFUSED', 'ECONNRESET', 'EPIPE'].includes(String(error.code));
  return isOutage || error instanceof NotYet;
}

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
        if (!isTransient(error)) report(`the simulated ${name} failed on ${key}: ${messageOf(error)}`);
        busy.set(key, true);
        await setTimeout((delayMs = Math.min(delayMs * 2, 1000)), undefined, { ref: false });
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
