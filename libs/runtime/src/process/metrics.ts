import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { GaugeDefinition } from '../plan/app';
import type { Reader } from '../plan/reader';
import type { Reconciled } from '../reconcile/reconciler';
import type { QueueObserver, WorkQueue } from '../reconcile/work-queue';

const SECONDS = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];
const RESULTS: readonly Reconciled['result'][] = ['success', 'error', 'requeue', 'requeue_after'];
const BY_CONTROLLER = ['controller'];
const BY_QUEUE = ['name', 'controller'];

/** Sampling the event loop would wake an idle process 100 times a second. `nodejs_eventloop_lag_seconds` needs none. */
const SAMPLED_LAG = /^nodejs_eventloop_lag_.+_seconds$/;
const NO_SAMPLING_MS = 2 ** 31 - 1;

export type ControllerMetrics = QueueObserver & { reconciled(result: Reconciled['result']): void };

/** `{ app }` where several apps share the process, and otherwise empty. */
export type AppLabel = Readonly<{ app?: string }>;

type Sampler = () => ReturnType<GaugeDefinition['collect']>;

/** The names and labels are controller-runtime's, so dashboards made for the original operators keep working. */
export class Metrics {
  readonly registry = new Registry();
  private readonly queues: { controller: string; app: AppLabel; queue: () => WorkQueue }[] = [];
  /** By the gauge's name: one for each app that has it. */
  private readonly samplers = new Map<string, Sampler[]>();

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
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: NO_SAMPLING_MS });
    for (const { name } of this.registry.getMetricsAsArray())
      if (SAMPLED_LAG.test(name)) this.registry.removeSingleMetric(name);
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
    app: AppLabel,
    concurrency: number,
    queue: () => WorkQueue,
  ): ControllerMetrics {
    const ofController = { controller, ...app };
    const ofQueue = { name: controller, ...ofController };
    this.queues.push({ controller, app, queue });
    this.maxWorkers.set(ofController, concurrency);
    // A counter that starts at 0 makes its first increase visible to rate().
    for (const result of RESULTS) this.reconciles.inc({ ...ofController, result }, 0);
    this.errors.inc(ofController, 0);
    this.retries.inc(ofQueue, 0);
    return {
      added: () => this.adds.inc(ofQueue),
      retried: () => this.retries.inc(ofQueue),
      started: (ms) => this.waitTime.observe(ofQueue, ms / 1000),
      finished: (ms) => {
        this.workTime.observe(ofQueue, ms / 1000);
        this.reconcileTime.observe(ofController, ms / 1000);
      },
      reconciled: (result) => {
        this.reconciles.inc({ ...ofController, result });
        if (result === 'error') this.errors.inc(ofController);
      },
    };
  }

  /** A gauge that cannot be worked out keeps its last samples, so that no alert goes quiet. */
  addGauge(
    definition: GaugeDefinition,
    read: Reader,
    onError: (error: unknown) => void,
    app: AppLabel = {},
  ): void {
    let last: Awaited<ReturnType<Sampler>> = [];
    const sampler = async () => {
      try {
        last = await definition.collect(read, onError);
      } catch (error) {
        onError(error);
      }
      return last.map(({ labels, value }) => ({ labels: { ...labels, ...app }, value }));
    };
    const { name, help, labelNames } = definition;
    const samplers = this.samplers.get(name) ?? [];
    this.samplers.set(name, samplers);
    if (samplers.push(sampler) > 1) return;
    const gauge = this.gauge(name, help, labelNames, async () => {
      const samples = await Promise.all(samplers.map((sample) => sample()));
      gauge.reset();
      for (const { labels, value } of samples.flat()) gauge.set(labels, value);
    });
  }

  private queueGauge(
    name: string,
    help: string,
    labelNames: string[],
    measure: (queue: WorkQueue) => number,
  ): void {
    const gauge = this.gauge(name, help, labelNames, () => {
      for (const { controller, app, queue } of this.queues)
        gauge.set(
          { ...Object.fromEntries(labelNames.map((label) => [label, controller])), ...app },
          measure(queue()),
        );
    });
  }

  private counter(name: string, help: string, labelNames: readonly string[]): Counter {
    return new Counter({ name, help, labelNames: [...labelNames, 'app'], registers: [this.registry] });
  }

  private gauge(
    name: string,
    help: string,
    labelNames: readonly string[],
    collect?: () => void | Promise<void>,
  ): Gauge {
    return new Gauge({
      name,
      help,
      labelNames: [...labelNames, 'app'],
      registers: [this.registry],
      ...(collect && { collect }),
    });
  }

  private histogram(name: string, help: string, labelNames: readonly string[]): Histogram {
    return new Histogram({
      name,
      help,
      labelNames: [...labelNames, 'app'],
      buckets: SECONDS,
      registers: [this.registry],
    });
  }
}
