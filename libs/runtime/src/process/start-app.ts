import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Logger } from 'pino';
import { Cache } from '../cache/cache';
import { TrackingReader } from '../cache/tracking-reader';
import { ApiClient } from '../client/api-client';
import type { Connection } from '../client/connection';
import { Transport } from '../client/transport';
import { type App, identityOf } from '../plan/app';
import { runController } from '../reconcile/runner';
import { EventRecorder } from '../write/events';
import { Writer } from '../write/writer';
import { Election, type LeaseTiming } from './election';
import { Metrics } from './metrics';
import { serve } from './server';
import type { Settings } from './settings';
import type { Term } from './term';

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
  /** Finishes the running reconciles, hands the Lease over and closes everything. */
  stop(): Promise<void>;
}

/** How long running reconciles get at a stop. It leaves time to release the Lease within a pod's 30 s. */
const DRAIN_MS = 10_000;

/** Every replica watches, so that a standby can take over at once. Only the holder of the Lease reconciles. */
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
  const cache = new Cache(uses, { client, log, namespaces: settings.namespaces });
  // The number is the shard's.
  const lease = {
    namespace: settings.leaseNamespace ?? connection.namespace ?? 'default',
    name: `${identity}-0`,
  };
  metrics.leader.set({ name: lease.name }, 0);

  // Closed at once, so that a scrape subscribes to nothing.
  const scrapeReader = new TrackingReader(cache);
  scrapeReader.close();
  for (const gauge of gauges)
    metrics.addGauge(gauge, scrapeReader, (error) =>
      log.debug({ error, gauge: gauge.name }, 'cannot collect'),
    );

  let stopping = false;
  let leading: { term: Term; drain: () => Promise<unknown> } | undefined;

  function lead(term: Term): void {
    if (stopping) return;
    log.info({ lease }, 'leading');
    metrics.leader.set({ name: lease.name }, 1);
    const permitted = client.under(term);
    const io = {
      writer: new Writer(permitted, cache, log, app.predecessors),
      events: new EventRecorder(permitted, log),
      log,
      apiServer: connection.server.href.replace(/\/$/, ''),
    };
    const runners = controllers.map((controller) =>
      runController(controller, { ...io, cache, metrics, concurrency: settings.concurrency }),
    );
    const drain = () => Promise.all(runners.map((runner) => runner.stop()));
    leading = { term, drain };
    term.signal.addEventListener('abort', () => {
      if (!stopping) log.warn({ lease }, 'lost the Lease; standing by');
      metrics.leader.set({ name: lease.name }, 0);
      void drain();
    });
  }

  const election = new Election({
    client,
    log,
    lease,
    identity: `${hostname()}_${randomUUID()}`,
    timing: leaseTiming,
    onElected: lead,
  });
  const problems = () =>
    stopping ? ['stopping'] : [...cache.problems(), ...(election.problem ? [election.problem] : [])];
  const server = await serve({ ...settings.listen, registry: metrics.registry, problems });
  log.info({ url: server.url, version, apiServer: connection.server.origin }, 'listening');
  const started = cache.start().then(() => stopping || election.start());

  return {
    url: server.url,
    async stop() {
      stopping = true;
      const cutOff = setTimeout(() => leading?.term.end(), DRAIN_MS);
      await leading?.drain();
      clearTimeout(cutOff);
      await Promise.all([election.stop(), cache.stop(), server.close(), started]);
      connection.close();
    },
  };
}
