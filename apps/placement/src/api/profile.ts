import { PlacementApi } from '@plinth/api-placement';
import { finalizersOfKind, type Profile } from '@plinth/openstack';

const SYNC_SCHEMA = ['manage', 'db', 'sync'];

export const PLACEMENT: Profile = {
  kind: PlacementApi,
  name: 'placement',
  port: 8778,
  uid: 42482,
  probePath: '/',
  wsgi: { module: 'placement.wsgi', factory: 'init_application' },
  databaseSection: 'placement_database',
  syncSchema: SYNC_SCHEMA,
  finalizers: finalizersOfKind(PlacementApi),
  upgrades: {
    firstSkipLevel: 9,
    before: [
      { name: 'db-check', condition: 'DBCheckReady', args: ['check'] },
      { name: 'db-expand', condition: 'DBExpandReady', args: SYNC_SCHEMA },
    ],
    after: [
      { name: 'db-migrate', condition: 'DBMigrateReady', args: ['manage', 'db', 'online_data_migrations'] },
    ],
  },
};
