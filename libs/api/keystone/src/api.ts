import {
  databaseRule,
  expose,
  extraMounts,
  metalLbEndpoint,
  readyColumns,
  scale,
  serviceFields,
  serviceStatusFields,
} from '@plinth/api-openstack';
import {
  column,
  defaulted,
  defineResource,
  flag,
  integer,
  list,
  object,
  type ObjectOf,
  optional,
  optionalFields,
  optionals,
  type Static,
  text,
  textMap,
  type WithDefaults,
} from '@plinth/api-schema';

export const GROUP = 'keystone.openstack.org';

export const MAX_FERNET_KEYS = 1024;

const sleeps = (container: string) =>
  defaulted(false, flag(`${container} only sleeps, so that it can be entered.`));

const ldapDomains = list(
  'Domains whose users and groups are in an LDAP directory.',
  object('', {
    name: text('The name of the domain. It is made if it does not exist.', {
      pattern: '^[A-Za-z0-9][A-Za-z0-9_.-]*$',
      maxLength: 64,
    }),
    url: text('The `ldap://` or `ldaps://` URL of the server. Commas separate several.', {
      pattern: '^ldaps?://[^\\s,]+(,ldaps?://[^\\s,]+)*$',
    }),
    bindDN: optional(text('The account that Keystone searches as. Absent means an anonymous bind.')),
    secret: optional(text("A Secret with that account's `password`, and `ca.crt` to connect by TLS.")),
    userTreeDN: text('Where the users are.', { minLength: 1 }),
    groupTreeDN: optional(text('Where the groups are. Absent means `userTreeDN`.')),
    options: optional(textMap("More options of Keystone's section `[ldap]`, such as `user_name_attribute`.")),
  }),
  { maxItems: 32 },
);

// `databaseUser`, `passwordSelectors.database`, `debug` and `externalEndpoints` mark the older generation of
// manifests, and `databaseAccount` the newer. So none of them has a default.
const options = optionalFields({
  ...serviceFields,
  expose,
  ldapDomains,
  passwordSelectors: defaulted(
    {},
    optionals('The keys of `secret`.', {
      admin: defaulted('AdminPassword', text("The key of the administrator's password.")),
      database: text(
        'Older manifests: the key of the database password. Absent means `KeystoneDatabasePassword`.',
      ),
    }),
  ),
  region: defaulted('regionOne', text('The region of the cloud.')),
  adminProject: defaulted('admin', text("The administrator's project.")),
  adminUser: defaulted('admin', text('The administrator.')),
  memcachedInstance: defaulted('memcached', text('The Memcached object to cache in.')),
  externalCache: object('memcached servers to use in place of a Memcached object.', {
    servers: list(
      'Each is `host:port`. An empty list turns caching off.',
      text('', { pattern: '^([A-Za-z0-9_.-]+|\\[[0-9A-Fa-f:]+\\]):[0-9]{1,5}$' }),
    ),
    tlsSecret: optional(
      text(
        'A Secret with `ca.crt` to connect by TLS, and with `tls.crt` and `tls.key` as a client certificate.',
      ),
    ),
  }),
  fernetRotationDays: defaulted(
    1,
    integer('How many days pass between rotations of the token keys.', { format: 'int32', minimum: 1 }),
  ),
  fernetMaxActiveKeys: defaulted(
    5,
    integer('How many token keys to keep. More are kept if tokens would outlive their key.', {
      format: 'int32',
      minimum: 3,
      maximum: MAX_FERNET_KEYS,
    }),
  ),
  trustFlushSchedule: defaulted('1 * * * *', text('When expired trusts are purged, in cron format.')),
  trustFlushArgs: defaulted('', text('Arguments for `keystone-manage trust_flush`, separated by spaces.')),
  trustFlushSuspend: defaulted(false, flag('Do not purge trusts.')),
  enableSecureRBAC: defaulted(
    true,
    flag('Enforce token scopes and the new default policies. Older manifests never do.'),
  ),
  httpdCustomization: defaulted(
    {},
    optionals('Settings of Apache.', {
      processNumber: defaulted(
        3,
        integer('How many WSGI processes each endpoint has in a pod.', { format: 'int32', minimum: 1 }),
      ),
      customConfigSecret: text(
        'A Secret of Go templates, each of which gives directives for both virtual hosts.',
      ),
    }),
  ),
  extraMounts,
  databaseUser: text('Older manifests: the database user, which must be `keystone`.'),
  debug: optionals('Older manifests: containers to hold for debugging.', {
    dbSync: sleeps('The db-sync Job'),
    bootstrap: sleeps('The bootstrap Job'),
    service: sleeps('Each API pod, and the CronJob,'),
  }),
  externalEndpoints: list('Older manifests: endpoints to expose through MetalLB.', metalLbEndpoint),
  externalKeystoneAPI: defaulted(
    false,
    flag('Run no Keystone, and use the one at the two `endpointURL`s of `override.service`.'),
  ),
  federatedRealmConfig: text(
    'A Secret whose `federation-config.json` maps file names to the JSON to put in `/var/lib/httpd/metadata`.',
  ),
  rabbitMqClusterName: text('The earlier spelling of `notificationsBus.cluster`.'),
  notificationsBus: object(
    'Where Keystone announces changes. Absent means nowhere, unless the original left a TransportURL.',
    {
      cluster: text('The RabbitMQ cluster.', { minLength: 1 }),
      user: optional(text('The user on it.')),
      vhost: optional(text('The virtual host on it.')),
    },
  ),
});

export const KeystoneApi = defineResource({
  group: GROUP,
  kind: 'KeystoneAPI',
  plural: 'keystoneapis',
  shortNames: [],
  versions: ['v1beta1'],
  description: "A running Keystone, OpenStack's identity service. A namespace has one.",
  spec: object(
    '',
    { secret: text("The Secret with the administrator's password."), ...options },
    {
      rules: [
        {
          ...databaseRule,
          rule: `(has(self.externalKeystoneAPI) && self.externalKeystoneAPI) || ${databaseRule.rule}`,
        },
      ],
    },
  ),
  status: optionals('', {
    apiEndpoints: textMap('The `public` and `internal` URLs.'),
    region: text('The region that has been bootstrapped.'),
    transportURLSecret: text('The Secret with the login for notifications.'),
    credentialRotation: text(
      'The last value of the annotation `plinth.internal/rotate-credential-keys` whose rotation is complete.',
    ),
    ...serviceStatusFields,
  }),
  columns: [column('NetworkAttachments', '.spec.networkAttachments'), ...readyColumns],
  scale,
});

export type LdapDomain = Static<typeof ldapDomains>[number];
export type KeystoneApi = ObjectOf<typeof KeystoneApi>;
export type KeystoneApiWithDefaults = WithDefaults<typeof KeystoneApi>;
