import { KeystoneApi } from '@plinth/api-keystone';
import { byAge } from '@plinth/api-kubernetes';
import { finalizersOfKind, type Profile, type Subject } from '@plinth/openstack';

export const KEYSTONE: Profile = {
  name: 'keystone',
  port: 5000,
  uid: 42425,
  probePath: '/v3',
  finalizers: finalizersOfKind(KeystoneApi),
};

/** The names that do not follow the object's. They are why a namespace has one KeystoneAPI. */
export const NAMES = {
  deployment: 'keystone',
  keys: 'keystone',
  dbSync: 'keystone-db-sync',
  bootstrap: 'keystone-bootstrap',
  cronJob: 'keystone-cron',
  route: 'keystone-public',
  clouds: 'openstack-config',
  cloudsSecret: 'openstack-config-secret',
} as const;

export const subjectOf = (api: KeystoneApi): Subject => ({ profile: KEYSTONE, owner: api });

/** Whether the manifest is of the older generation, which has its own database protocol and exposure. */
export const isOlderStyle = ({ spec }: KeystoneApi): boolean =>
  !spec.databaseAccount &&
  [spec.databaseUser, spec.passwordSelectors?.database, spec.debug, spec.externalEndpoints].some(
    (field) => field !== undefined,
  );

/** The spec's account of the administrator, with its defaults. */
export const adminOf = ({ spec }: KeystoneApi) => ({
  user: spec.adminUser || 'admin',
  project: spec.adminProject || 'admin',
  region: spec.region || 'regionOne',
  passwordKey: spec.passwordSelectors?.admin || 'AdminPassword',
});

/** The one that serves the namespace: the one that already does, since ages have whole seconds, and else the oldest. */
export const servingApi = (apis: readonly KeystoneApi[]): KeystoneApi | undefined =>
  apis.toSorted(
    (a, b) => Number(b.status?.hash !== undefined) - Number(a.status?.hash !== undefined) || byAge(a, b),
  )[0];
