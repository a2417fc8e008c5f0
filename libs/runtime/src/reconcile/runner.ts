import type { KubeObject, ObjectRef } from '@plinth/api-kubernetes';
import type { Logger } from 'pino';
import type { Cache } from '../cache/cache';
import { isIn, type Scope } from '../cache/informer';
import { refKey } from '../cache/store';
import { type Subscriber, topicOf } from '../cache/subscriptions';
import { TrackingReader } from '../cache/tracking-reader';
import type { Controller } from '../plan/controller';
import type { AppLabel, ControllerMetrics, Metrics } from '../process/metrics';
import { type Io, Reconciler } from './reconciler';
import { type Next, WorkQueue } from './work-queue';

export interface RunnerOptions {
  readonly cache: Cache;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly appLabel: AppLabel;
  readonly concurrency: number;
}

function parseKey(key: string): ObjectRef {
  const [namespace, name = ''] = key.split('/');
  return namespace ? { namespace, name } : { name };
}

/** The right to work on some namespaces, and the passes that are using it. */
interface Assignment {
  readonly covers: Scope;
  readonly reconciler: Reconciler;
  readonly running: Set<Promise<unknown>>;
  /** The reader of each object's last pass, whose subscriptions wake the next. */
  readonly readers: Map<string, TrackingReader>;
}

/** Reconciles a controller's objects in the assigned namespaces, and again whenever one or something that it read changes. */
export class Runner {
  private readonly assignments = new Set<Assignment>();
  private readonly queue: WorkQueue;
  private readonly metrics: ControllerMetrics;
  private readonly unsubscribe: () => void;

  constructor(
    private readonly controller: Controller,
    private readonly options: RunnerOptions,
  ) {
    const { cache, log, metrics, appLabel, concurrency } = options;
    this.metrics = metrics.forController(controller.name, appLabel, concurrency, () => this.queue);
    this.queue = new WorkQueue({
      concurrency,
      work: (key) => this.work(key),
      observer: this.metrics,
      onError: (key, error) =>
        log.error({ controller: controller.name, ...parseKey(key), error }, 'reconcile failed; retrying'),
    });
    const { subscriptions } = cache.of(controller.kind);
    const subscriber: Subscriber = { wake: (object) => object && this.notice(object) };
    subscriptions.add(topicOf({}), subscriber);
    this.unsubscribe = () => subscriptions.remove(topicOf({}), subscriber);
  }

  /** Returns the function that ends the assignment, which resolves once the passes that are writing have finished. */
  assign(covers: Scope, io: Io): () => Promise<void> {
    const reconciler = new Reconciler(this.controller, {
      ...io,
      log: io.log.child({ controller: this.controller.name }),
    });
    const assignment: Assignment = { covers, reconciler, running: new Set(), readers: new Map() };
    this.assignments.add(assignment);
    for (const object of this.objects.entries())
      if (isIn(covers, object)) this.queue.add(refKey(object.metadata));
    return async () => {
      this.assignments.delete(assignment);
      reconciler.retire();
      await Promise.allSettled(assignment.running);
      for (const read of assignment.readers.values()) read.close();
    };
  }

  async stop(): Promise<void> {
    this.unsubscribe();
    await this.queue.stop();
  }

  private get objects() {
    return this.options.cache.of(this.controller.kind);
  }

  private assignmentFor({ namespace = '' }: ObjectRef): Assignment | undefined {
    return [...this.assignments].find(({ covers }) => covers(namespace));
  }

  private notice(object: KubeObject): void {
    const { namespace, name } = object.metadata;
    const assignment = this.assignmentFor(object.metadata);
    if (!assignment) return;
    if (this.objects.entries({ namespace, name }).length === 0) assignment.reconciler.forget(object);
    this.queue.add(refKey(object.metadata));
  }

  private async work(key: string): Promise<Next> {
    const ref = parseKey(key);
    const assignment = this.assignmentFor(ref);
    if (!assignment) return {};
    const { reconciler, running, readers } = assignment;
    const wake = () => this.queue.add(key);
    const read = new TrackingReader(this.options.cache, wake);
    const previous = readers.get(key);
    readers.set(key, read);
    const pass = reconciler.reconcile(ref, read, wake);
    running.add(pass);
    const { result, wakeAt, hasProgressed, restMs } = await pass.finally(() => running.delete(pass));
    // The old reader is dropped only now, so that the index of subscriptions keeps its entries from one pass to the next.
    previous?.close();
    this.metrics.reconciled(result);
    if (this.objects.entries(ref).length === 0) {
      read.close();
      readers.delete(key);
    }
    return {
      retry: result === 'error' || result === 'requeue',
      hasProgressed,
      restMs,
      wakeInMs: wakeAt && wakeAt.getTime() - Date.now(),
    };
  }
}
