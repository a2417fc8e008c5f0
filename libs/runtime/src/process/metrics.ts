import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { GaugeDefinition } from '../plan/app';
import type { Reader } from '../plan/reader';
import type { Reconciled } from '../reconcile/reconciler';
import type { QueueObserver, WorkQueue } from '../reconcile/work-queue';

const SECONDS = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];
const RESULTS: readonly Reconciled['result'][] = ['success', 'error', 'requeue', 'requeue_after'];
const BY_CONTROLLER = ['controller'];
const BY_QUEUE = ['name', 'controller'];

/** The names and labels are controller-runtime's, so dashboards made for the original operators keep working. */
export class Metrics {
  readonly registry = new Registry();
  private readonly queues = new Map<string, () => WorkQueue>();

  readonly requests = this.counter('rest_client_requests_total', 'Requests to the API server.', [
    'code',
    'method',
    'host',
  ]);
  readonly leader = this.gauge(
    'leader_election_master_status',
    '1 while this replica works on the shard of this Lease, else 0.',
    ['name'],
  );
  private readonly reconciles = this.counter('controller_runtime_reconcile_total', 'Reconciles, by result.', [
    'controller',
    'result',
  ]);
  private readonly errors = this.counter(
    'controller_runtime_reconcile_errors_total',
    'Reconciles that failed.',
    BY_CONTROLLER,
  );
  private readonly reconcileTime = this.histogram(
    'controller_runtime_reconcile_time_seconds',
    'Time per reconcile.',
    BY_CONTROLLER,
  );
  private readonly maxWorkers = this.gauge(
    'controller_runtime_max_concurrent_reconciles',
    'The most reconciles that may run at once.',
    BY_CONTROLLER,
  );
  private readonly adds = this.counter('workqueue_adds_total', 'Objects added to the queue.', BY_QUEUE);
  private readonly retries = this.counter(
    'workqueue_retries_total',
    'Objects queued again with backoff.',
    BY_QUEUE,
  );
  private readonly waitTime = this.histogram(
    'workqueue_queue_duration_seconds',
    'Time in the queue.',
    BY_QUEUE,
  );
  private readonly workTime = this.histogram(
    'workqueue_work_duration_seconds',
    'Time per object taken from the queue.',
    BY_QUEUE,
  );

  constructor() {
    collectDefaultMetrics({ register: this.registry });
    const seconds = (queue: WorkQueue) => queue.runningTimes.map((ms) => ms / 1000);
    this.queueGauge(
      'controller_runtime_active_workers',
      'Reconciles that are running.',
      BY_CONTROLLER,
      (queue) => seconds(queue).length,
    );
    this.queueGauge('workqueue_depth', 'Objects waiting in the queue.', BY_QUEUE, (queue) => queue.depth);
    this.queueGauge(
      'workqueue_unfinished_work_seconds',
      'How long the running reconciles have run, added up.',
      BY_QUEUE,
      (queue) => seconds(queue).reduce((sum, time) => sum + time, 0),
    );
    this.queueGauge(
      'workqueue_longest_running_processor_seconds',
      'How long the oldest running reconcile has run.',
      BY_QUEUE,
      (queue) => Math.max(0, ...seconds(queue)),
    );
  }

  forController(
    controller: string,
    concurrency: number,
    queue: () => WorkQueue,
  ): QueueObserver & { reconciled(result: Reconciled['result']): void } {
    const labels = { name: controller, controller };
    this.queues.set(controller, queue);
    this.maxWorkers.set({ controller }, concurrency);
    // A counter that starts at 0 makes its first increase visible to rate().
    for (const result of RESULTS) this.reconciles.inc({ controller, result }, 0);
    this.errors.inc({ controller }, 0);
    this.retries.inc(labels, 0);
    return {
      added: () => this.adds.inc(labels),
      retried: () => this.retries.inc(labels),
      started: (ms) => this.waitTime.observe(labels, ms / 1000),
      finished: (ms) => {
        this.workTime.observe(labels, ms / 1000);
        this.reconcileTime.observe({ controller }, ms / 1000);
      },
      reconciled: (result) => {
        this.reconciles.inc({ controller, result });
        if (result === 'error') this.errors.inc({ controller });
      },
    };
  }

  /** A gauge that cannot be worked out keeps its last samples, so that no alert goes quiet. */
  addGauge(definition: GaugeDefinition, read: Reader, onError: (error: unknown) => void): void {
    const gauge = this.gauge(definition.name, definition.help, definition.labelNames, async () => {
      try {
        const samples = await definition.collect(read, onError);
        gauge.reset();
        for (const { labels, value } of samples) gauge.set(labels, value);
      } catch (error) {
        onError(error);
      }
    });
  }

  private queueGauge(
    name: string,
    help: string,
    labelNames: string[],
    measure: (queue: WorkQueue) => number,
  ): void {
    const gauge = this.gauge(name, help, labelNames, () => {
      for (const [controller, queue] of this.queues)
        gauge.labels(...labelNames.map(() => controller)).set(measure(queue()));
    });
  }

  private counter(name: string, help: string, labelNames: readonly string[]): Counter {
    return new Counter({ name, help, labelNames, registers: [this.registry] });
  }

  private gauge(
    name: string,
    help: string,
    labelNames: readonly string[],
    collect?: () => void | Promise<void>,
  ): Gauge {
    return new Gauge({ name, help, labelNames, registers: [this.registry], ...(collect && { collect }) });
  }

  private histogram(name: string, help: string, labelNames: readonly string[]): Histogram {
    return new Histogram({ name, help, labelNames, buckets: SECONDS, registers: [this.registry] });
  }
}
