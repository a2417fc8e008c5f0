/** What a condition says before its step runs, while it waits, when it is done, and before the cause of an error. */
export interface Texts {
  readonly init: string;
  readonly waiting: string;
  readonly ready: string;
  readonly error: string;
}

export const textsFor = (
  subject: string,
  ...[init, waiting, ready, error]: [string, string, string, string]
): Texts => ({
  init: `${subject} ${init}`,
  waiting: `${subject} ${waiting}`,
  ready: `${subject} ${ready}`,
  error: `${subject} ${error}`,
});

const usual = (subject: string) =>
  textsFor(subject, 'not started', 'in progress', 'completed', 'error occurred');
const job = (subject: string) =>
  textsFor(subject, 'not started', 'job still running', 'completed', 'job error occurred');
const created = (kind: string) =>
  textsFor(kind, 'not created', 'creation in progress', 'created', 'error occurred');
const input = textsFor('Input data', 'not checked', 'resources missing', 'complete', 'error occurred');

/** Where the originals have a condition, their texts, spelling included, since scripts match on them. Causes follow. */
export const TEXTS = {
  InputReady: input,
  TLSInputReady: { ...input, waiting: 'TLSInput is missing', error: 'TLSInput error occured in TLS sources' },
  MariaDBAccountReady: {
    ...usual('MariaDBAccount create'),
    ready: 'MariaDBAccount creation complete',
    error: 'MariaDBAccount is not present:',
  },
  DBReady: job('DB create'),
  DBSyncReady: job('DBsync'),
  ReleaseReady: textsFor(
    'Release',
    'not checked',
    'change in progress',
    'matches the image',
    'error occurred',
  ),
  DBCheckReady: job('Upgrade check'),
  DBExpandReady: job('Schema expansion'),
  DBMigrateReady: job('Data migration'),
  DBContractReady: job('Schema contraction'),
  MemcachedReady: textsFor(
    ' Memcached',
    'create not started',
    'instance has not been provisioned',
    'instance has been provisioned',
    'error occurred',
  ),
  ServiceConfigReady: usual('Service config create'),
  NetworkAttachmentsReady: { ...usual('NetworkAttachments'), waiting: 'NetworkAttachment resources missing' },
  ServiceAccountReady: created('ServiceAccount'),
  RoleReady: created('Role'),
  RoleBindingReady: created('RoleBinding'),
  ExposeServiceReady: usual('Exposing service'),
  CreateServiceReady: usual('Create service'),
  TopologyReady: usual('Topology config create'),
  BootstrapReady: usual('Bootstrap'),
  DeploymentReady: usual('Deployment'),
  RouteReady: textsFor('Route', 'not created', 'not accepted yet', 'accepted', 'error occurred'),
  ServingReady: textsFor('Service', 'not checked', 'is being checked', 'is up', 'is down:'),
  CronJobReady: usual('CronJob'),
} satisfies Record<string, Texts>;
