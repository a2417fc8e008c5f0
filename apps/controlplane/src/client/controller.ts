import { Client, clientRole, consumerMarker } from '@plinth/api-director';
import { type Controller, defineController } from '@plinth/runtime';
import { ADDED_CLIENT_FIELDS } from '../common/names';
import { describe, outcomeOf, pauseOf } from '../common/status';
import { gather } from './gather';
import { plan } from './plan';
import { stateOf } from './state';

export const clientController = (defaultImage: string): Controller =>
  defineController({
    kind: Client,
    gather: (client, { read }) => gather(client, read, defaultImage),
    pause: ({ client, backups }) => pauseOf(client, backups),
    state: stateOf,
    marker: (client) => consumerMarker(client, [clientRole(client.metadata.name)], client.status?.netStatus),
    additions: { spec: ADDED_CLIENT_FIELDS },
    plan,
    report: ({ client }, results, now, planned) => ({
      ...describe(client, outcomeOf(results, planned), now).fields,
      netStatus: planned.hosts,
    }),
    reportFailure: (client, failure, now) => ({ ...client.status, ...describe(client, failure, now).fields }),
  });
