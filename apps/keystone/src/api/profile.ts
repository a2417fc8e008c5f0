import { KeystoneApi, type KeystoneApiWithDefaults } from '@plinth/api-keystone';
import { finalizersOfKind, type Profile, type Subject } from '@plinth/openstack';
import { DOMAINS_SCRIPT } from '../ldap/script';

export const KEYSTONE: Profile = {
  kind: KeystoneApi,
  name: 'keystone',
  distribution: 'keystone',
  port: 5000,
  uid: 42425,
  probePath: '/v3',
  // A login by a user who does not exist needs the database and the method, and locks nobody out.
  trial: {
    path: '/v3/auth/tokens',
    body: {
      auth: {
        identity: { methods: ['password'], password: { user: { id: 'plinth-trial', password: 'none' } } },
      },
    },
    status: 401,
    unless: 'unsupported method',
  },
  // Each protocol of federation has a section, and names its plugin in [auth].
  freeOptions: ['auth/*', '*/remote_id_attribute'],
  scripts: { domains: DOMAINS_SCRIPT },
  wsgi: {
    module: 'keystone.server.wsgi',
    factory: 'initialize_public_application',
    muted: {
      // Kubernetes lets anyone list a volume's folder. The keys in it are for the pod's group alone.
      'keystone.common.fernet_utils': 'is world readable',
      // It comes at every login. A password that is really cut has a warning of its own.
      'keystone.common.password_hashing': 'algorithm specific maximum length',
    },
  },
  databaseSection: 'database',
  schema: {
    migrations: 'keystone/common/sql/migrations/versions',
    releases: 'keystone/common/sql/upgrades.py',
    table: 'user',
  },
  syncSchema: ['manage', 'db_sync'],
  finalizers: finalizersOfKind(KeystoneApi),
  upgrades: {
    firstSkipLevel: 23,
    before: [
      { name: 'db-expand', condition: 'DBExpandReady', args: ['manage', 'db_sync', '--expand'] },
      // Since Yoga, data moves as part of the expansion.
      {
        name: 'db-migrate',
        condition: 'DBMigrateReady',
        args: ['manage', 'db_sync', '--migrate'],
        until: 21,
      },
    ],
    after: [{ name: 'db-contract', condition: 'DBContractReady', args: ['manage', 'db_sync', '--contract'] }],
  },
};

/** The names that do not follow the object's. They are why a namespace has one KeystoneAPI. */
export const NAMES = {
  deployment: 'keystone',
  container: 'keystone-api',
  keys: 'keystone',
  dbSync: 'keystone-db-sync',
  bootstrap: 'keystone-bootstrap',
  domains: 'keystone-domains',
  credentialMigrate: 'keystone-credential-migrate',
  cronJob: 'keystone-cron',
  route: 'keystone-public',
  clouds: 'openstack-config',
  cloudsSecret: 'openstack-config-secret',
} as const;

export const subjectOf = (api: KeystoneApiWithDefaults): Subject => ({ profile: KEYSTONE, owner: api });

/** Whether the manifest is of the older generation, which has its own database protocol and exposure. */
export const isOlderStyle = ({ spec }: KeystoneApi): boolean =>
  !spec.databaseAccount &&
  [spec.databaseUser, spec.passwordSelectors?.database, spec.debug, spec.externalEndpoints].some(
    (field) => field !== undefined,
  );

export const adminOf = ({ spec }: KeystoneApiWithDefaults) => ({
  user: spec.adminUser,
  project: spec.adminProject,
  region: spec.region,
  passwordKey: spec.passwordSelectors.admin,
});
