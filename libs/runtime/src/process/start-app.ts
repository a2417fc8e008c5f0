import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Logger } from 'pino';
import { Cache } from '../cache/cache';
import { TrackingReader } from '../cache/tracking-reader';
import { ApiClient } from '../client/api-client';
import type { Connection } from '../client/connection';
import { Transport } from '../client/transport';
import { type App, identityOf } from '../plan/app';
import { Runner } from '../reconcile/runner';
import type { LeaseTiming } from '../leader-election/leases';
import { ShardElectors } from '../leader-election/shard-electors';
import { ShardWorkers } from '../leader-election/shard-workers';
import { EventRecorder } from '../write/events';
import { Writer } from '../write/writer';
import { Metrics } from './metrics';
import { serve } from './server';
import type { Settings } from './settings';
import { stalledGauge } from './stalled-gauge';

export interface StartOptions {
  readonly settings: Settings;
  readonly connection: Connection;
  readonly log: Logger;
  readonly version: string;
  readonly leaseTiming?: Partial<LeaseTiming>;
}

export interface RunningApp {
  /** Where `/healthz`, `/readyz` and `/metrics` are served. */
  readonly url: string;
  /** Finishes the reconciles that are writing, hands the Leases over and closes everything. */
  stop(): Promise<void>;
}

/** A replica watches everything, but holds and reconciles only the namespaces of the shards whose Leases it has. */
export async function startApp(
  app: App,
  { settings, connection, log, version, leaseTiming }: StartOptions,
): Promise<RunningApp> {
  const { uses, controllers, gauges = [] } = app.assemble(settings.flags);
  const identity = identityOf(app);
  const metrics = new Metrics();
  const transport = new Transport(connection, {
    userAgent: `${identity}/${version}`,
    onResponse: (labels) => metrics.requests.inc(labels),
  });
  const client = new ApiClient(transport, identity);
  const { namespaces, shards, concurrency } = settings;
  const cache: Cache = new Cache(uses, {
    client,
    log,
    namespaces,
    scope: shards > 1 ? () => workers.scope : undefined,
  });

  // Closed at once, so that a scrape subscribes to nothing.
  const scrapeReader = new TrackingReader(cache);
  scrapeReader.close();
  for (const gauge of [stalledGauge(controllers), ...gauges])
    metrics.addGauge(gauge, scrapeReader, (error) =>
      log.warn({ error, gauge: gauge.name }, 'cannot collect'),
    );

  const runners = controllers.map(
    (controller) => new Runner(controller, { cache, log, metrics, concurrency }),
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
      metrics.leader.set({ name: electors.leaseNames[shard] }, Number(isWorking));
    },
  });
  const electors: ShardElectors = new ShardElectors({
    client,
    log,
    namespace: settings.leaseNamespace ?? connection.namespace ?? 'default',
    app: identity,
    replica: `${hostname()}_${randomUUID()}`,
    shards,
    timing: leaseTiming,
    work: (shard, leadership) => workers.begin(shard, leadership),
    mayAsk: () => cache.problems().length === 0,
  });
  for (const name of electors.leaseNames) metrics.leader.set({ name }, 0);

  let stopping = false;
  const problems = () => (stopping ? ['stopping'] : [...cache.problems(), ...electors.problems()]);
  const server = await serve({ ...settings.listen, registry: metrics.registry, problems });
  log.info({ url: server.url, version, apiServer: connection.server.origin }, 'listening');
  const started = cache.start().then(() => electors.start());

  return {
    url: server.url,
    async stop() {
      stopping = true;
      workers.stopListing();
      await electors.stop();
      await Promise.all([cache.stop(), server.close(), started, ...runners.map((runner) => runner.stop())]);
      connection.close();
    },
  };
}
