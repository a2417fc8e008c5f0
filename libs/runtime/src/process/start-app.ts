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
import type { LeaseTiming } from '../shards/board';
import { Elections } from '../shards/elections';
import { Shifts } from '../shards/shifts';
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
    scope: shards > 1 ? () => shifts.scope : undefined,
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
  const shifts = new Shifts({
    shards,
    cache,
    runners,
    ioUnder: (term) => ({
      writer: new Writer(client.under(term), cache, log, app.predecessors),
      events: new EventRecorder(client.under(term), log),
      log,
      apiServer: connection.server.href.replace(/\/$/, ''),
    }),
    onChange(shard, isWorking) {
      log.info({ shard }, isWorking ? 'working on a shard' : 'left a shard');
      metrics.leader.set({ name: elections.leaseNames[shard] }, Number(isWorking));
    },
  });
  const elections: Elections = new Elections({
    client,
    log,
    namespace: settings.leaseNamespace ?? connection.namespace ?? 'default',
    app: identity,
    replica: `${hostname()}_${randomUUID()}`,
    shards,
    timing: leaseTiming,
    work: (shard, term) => shifts.begin(shard, term),
    mayAsk: () => cache.problems().length === 0,
  });
  for (const name of elections.leaseNames) metrics.leader.set({ name }, 0);

  let stopping = false;
  const problems = () => (stopping ? ['stopping'] : [...cache.problems(), ...elections.problems()]);
  const server = await serve({ ...settings.listen, registry: metrics.registry, problems });
  log.info({ url: server.url, version, apiServer: connection.server.origin }, 'listening');
  const started = cache.start().then(() => elections.start());

  return {
    url: server.url,
    async stop() {
      stopping = true;
      shifts.stopListing();
      await elections.stop();
      await Promise.all([cache.stop(), server.close(), started, ...runners.map((runner) => runner.stop())]);
      connection.close();
    },
  };
}
