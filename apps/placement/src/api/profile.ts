import { PlacementApi } from '@plinth/api-placement';
import { finalizersOfKind, type Profile } from '@plinth/openstack';

const SYNC_SCHEMA = ['manage', 'db', 'sync'];

export const PLACEMENT: Profile = {
  kind: PlacementApi,
  name: 'placement',
  distribution: 'openstack-placement',
  port: 8778,
  uid: 42482,
  probePath: '/',
  trial: { path: '/', status: 200 },
  checkPath: '/resource_providers?name=plinth-check',
  // The options of the login depend on its auth_type.
  freeOptions: ['keystone_authtoken/*'],
  wsgi: { module: 'placement.wsgi', factory: 'init_application' },
  databaseSection: 'placement_database',
  schema: { migrations: 'placement/db/sqlalchemy/alembic/versions', table: 'resource_providers' },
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
