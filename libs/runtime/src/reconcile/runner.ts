import type { ObjectRef } from '@plinth/api-kubernetes';
import type { Cache } from '../cache/cache';
import { refKey } from '../cache/store';
import { TrackingReader } from '../cache/tracking-reader';
import type { Controller } from '../plan/controller';
import type { Metrics } from '../process/metrics';
import { type Io, Reconciler } from './reconciler';
import { type Next, WorkQueue } from './work-queue';

export interface RunnerOptions extends Io {
  readonly cache: Cache;
  readonly metrics: Metrics;
  readonly concurrency: number;
}

function parseKey(key: string): ObjectRef {
  const [namespace, name = ''] = key.split('/');
  return namespace ? { namespace, name } : { name };
}

/** Reconciles every object of one controller, and again whenever the object or something that it read changes. */
export function runController(controller: Controller, options: RunnerOptions): { stop(): Promise<void> } {
  const { cache, concurrency } = options;
  const objects = cache.of(controller.kind);
  const reconciler = new Reconciler(controller, {
    ...options,
    log: options.log.child({ controller: controller.name }),
  });
  const metrics = options.metrics.forController(controller.name, concurrency, () => queue);
  /** The reader of each object's last pass, whose subscriptions wake the next. */
  const readers = new Map<string, TrackingReader>();

  async function work(key: string): Promise<Next> {
    const ref = parseKey(key);
    const read = new TrackingReader(cache, () => queue.add(key));
    readers.get(key)?.close();
    readers.set(key, read);
    const { result, wakeAt } = await reconciler.reconcile(ref, read);
    metrics.reconciled(result);
    if (objects.entries(ref).length === 0) {
      read.close();
      readers.delete(key);
    }
    return {
      retry: result === 'error' || result === 'requeue',
      wakeInMs: wakeAt && wakeAt.getTime() - Date.now(),
    };
  }

  const queue: WorkQueue = new WorkQueue({ concurrency, work, observer: metrics });
  const unsubscribe = cache.subscriptions.add(
    controller.kind,
    {},
    {
      wake(object) {
        if (!object) return;
        if (objects.entries(parseKey(refKey(object.metadata))).length === 0) reconciler.forget(object);
        queue.add(refKey(object.metadata));
      },
    },
  );
  for (const { metadata } of objects.entries()) queue.add(refKey(metadata));

  return {
    async stop() {
      unsubscribe();
      await queue.stop();
      for (const read of readers.values()) read.close();
    },
  };
}
