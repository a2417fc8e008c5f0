import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Logger } from 'pino';
import { Cache } from '../cache/cache';
import type { InformerPool } from '../cache/informer-pool';
import { TrackingReader } from '../cache/tracking-reader';
import type { ApiClient } from '../client/api-client';
import type { Connection } from '../client/connection';
import type { LeaseTiming } from '../leader-election/leases';
import { ShardElectors } from '../leader-election/shard-electors';
import { ShardWorkers } from '../leader-election/shard-workers';
import { type App, identityOf } from '../plan/app';
import { Runner } from '../reconcile/runner';
import { EventRecorder } from '../write/events';
import { Writer } from '../write/writer';
import type { AppLabel, Metrics } from './metrics';
import type { Settings } from './settings';
import { stalledGauge } from './stalled-gauge';

export interface ReplicaOptions {
  readonly settings: Settings;
  readonly connection: Connection;
  readonly client: ApiClient;
  readonly pool: InformerPool;
  readonly metrics: Metrics;
  readonly appLabel: AppLabel;
  readonly log: Logger;
  readonly leaseTiming?: Partial<LeaseTiming>;
}

/** One app's part of a process. */
export interface AppReplica {
  /** Why it is not ready. Empty when it is. */
  problems(): string[];
  /** Competes for the Leases. Call it once the informers have started. */
  start(): Promise<void>;
  /** Finishes the reconciles that are writing, and hands the Leases over. */
  resign(): Promise<void>;
  stop(): Promise<unknown>;
}

/** A replica watches everything, but holds and reconciles only the namespaces of the shards whose Leases it has. */
export function createReplica(app: App, options: ReplicaOptions): AppReplica {
  const { settings, connection, client, pool, metrics, appLabel, log, leaseTiming } = options;
  const { uses, controllers, gauges = [] } = app.assemble(settings.flags);
  const { namespaces, shards, concurrency } = settings;
  const cache: Cache = new Cache(uses, {
    client,
    pool,
    namespaces,
    scope: shards > 1 ? () => workers.scope : undefined,
  });

  // Closed at once, so that a scrape subscribes to nothing.
  const scrapeReader = new TrackingReader(cache);
  scrapeReader.close();
  for (const gauge of [stalledGauge(controllers), ...gauges])
    metrics.addGauge(
      gauge,
      scrapeReader,
      (error) => log.warn({ error, gauge: gauge.name }, 'cannot collect'),
      appLabel,
    );

  const runners = controllers.map(
    (controller) => new Runner(controller, { cache, log, metrics, appLabel, concurrency }),
  );
  const workers = new ShardWorkers({
    shards,
    cache,
    runners,
    ioUnder: (leadership) => ({
      writer: new Writer(client.under(leadership), cache, log),
      events: new EventRecorder(client.under(leadership), log),
      log,
      apiServer: connection.server.href.replace(/\/$/, ''),
      replica: { namespace: connection.isInCluster ? connection.namespace : undefined },
    }),
    onChange(shard, isWorking) {
      log.info({ shard }, isWorking ? 'working on a shard' : 'left a shard');
      metrics.leader.set({ name: electors.leaseNames[shard], ...appLabel }, Number(isWorking));
    },
  });
  const electors: ShardElectors = new ShardElectors({
    client,
    log,
    namespace: settings.leaseNamespace ?? connection.namespace ?? 'default',
    app: identityOf(app),
    replica: `${hostname()}_${randomUUID()}`,
    shards,
    timing: leaseTiming,
    work: (shard, leadership) => workers.begin(shard, leadership),
    mayAsk: () => cache.problems().length === 0,
  });
  for (const name of electors.leaseNames) metrics.leader.set({ name, ...appLabel }, 0);

  return {
    problems: () => [...cache.problems(), ...electors.problems()],
    start: () => electors.start(),
    resign() {
      workers.stopListing();
      return electors.stop();
    },
    stop: () => Promise.all(runners.map((runner) => runner.stop())),
  };
}
