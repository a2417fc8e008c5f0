import type { Logger } from 'pino';
import { InformerPool } from '../cache/informer-pool';
import { ApiClient } from '../client/api-client';
import type { Connection } from '../client/connection';
import { Transport, type TransportOptions } from '../client/transport';
import type { LeaseTiming } from '../leader-election/leases';
import { type App, identityOf } from '../plan/app';
import { type AppLabel, Metrics } from './metrics';
import { createReplica } from './replica';
import { serve } from './server';
import type { Settings } from './settings';

export interface Member {
  readonly app: App;
  readonly settings: Settings;
  readonly log: Logger;
}

export interface ProcessOptions {
  readonly listen: Settings['listen'];
  readonly connection: Connection;
  readonly log: Logger;
  readonly version: string;
  readonly leaseTiming?: Partial<LeaseTiming>;
}

export interface RunningApps {
  /** Where `/healthz`, `/readyz` and `/metrics` are served. */
  readonly url: string;
  /** Finishes the reconciles that are writing, hands the Leases over and closes everything. */
  stop(): Promise<void>;
}

export const startApp = (
  app: App,
  { settings, ...options }: Omit<ProcessOptions, 'listen'> & Pick<Member, 'settings'>,
): Promise<RunningApps> =>
  startApps([{ app, settings, log: options.log }], { ...options, listen: settings.listen });

/** The apps share the connections, the informers and the port. Each has its own Leases, shards and field manager. */
export async function startApps(members: readonly Member[], options: ProcessOptions): Promise<RunningApps> {
  const { listen, connection, log, version, leaseTiming } = options;
  const metrics = new Metrics();
  const sole = members.length === 1 ? members[0] : undefined;
  const labelFor = (app: string): AppLabel => (sole ? {} : { app });
  const callerOf = (identity: string, app: string): TransportOptions => ({
    userAgent: `${identity}/${version}`,
    onResponse: (labels) => metrics.requests.inc({ ...labels, ...labelFor(app) }),
  });
  const watcher = sole ? identityOf(sole.app) : 'plinth';
  const transport = new Transport(connection, callerOf(watcher, 'shared'));
  const pool = new InformerPool({ client: new ApiClient(transport, watcher), log });
  const replicas = members.map(({ app, settings, log }) => {
    const client = new ApiClient(transport.sibling(callerOf(identityOf(app), app.name)), identityOf(app));
    const appLabel = labelFor(app.name);
    const shared = { connection, pool, metrics, leaseTiming };
    return { name: app.name, ...createReplica(app, { ...shared, settings, log, client, appLabel }) };
  });

  let stopping = false;
  const problems = () =>
    stopping
      ? ['stopping']
      : replicas.flatMap((replica) =>
          replica.problems().map((problem) => (sole ? problem : `${replica.name}: ${problem}`)),
        );
  const server = await serve({ ...listen, registry: metrics.registry, problems });
  log.info({ url: server.url, version, apiServer: connection.server.origin }, 'listening');
  const started = pool.start().then(() => Promise.all(replicas.map((replica) => replica.start())));

  return {
    url: server.url,
    async stop() {
      stopping = true;
      await Promise.all(replicas.map((replica) => replica.resign()));
      await Promise.all([pool.stop(), server.close(), started, ...replicas.map((replica) => replica.stop())]);
      connection.close();
    },
  };
}
