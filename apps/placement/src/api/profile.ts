import { PlacementApi } from '@plinth/api-placement';
import { finalizersOfKind, type Profile } from '@plinth/openstack';

export const SYNC_SCHEMA = ['manage', 'db', 'sync'];

export const PLACEMENT: Profile = {
  kind: PlacementApi,
  name: 'placement',
  port: 8778,
  uid: 42482,
  probePath: '/',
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

/** The service user, with the spec's defaults. */
export const userOf = ({ spec }: PlacementApi) => ({
  name: spec.serviceUser || 'placement',
  passwordKey: spec.passwordSelectors?.service || 'PlacementPassword',
});
