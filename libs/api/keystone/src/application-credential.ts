import { readyColumns, reported } from '@plinth/api-openstack';
import {
  choice,
  column,
  defaulted,
  defineResource,
  flag,
  integer,
  list,
  object,
  type ObjectOf,
  optional,
  optionals,
  text,
  textList,
  type WithDefaults,
} from '@plinth/api-schema';
import { GROUP } from './api';

/** The keys of a credential's Secret. */
export const CREDENTIAL_KEYS = { id: 'AC_ID', secret: 'AC_SECRET' } as const;

/** A service holds the Secret that it logs in with by a finalizer that ends in this. */
export const CONSUMER_SUFFIX = '-ac-consumer';

export const isConsumerFinalizer = (name: string): boolean =>
  name.startsWith('openstack.org/') && name.endsWith(CONSUMER_SUFFIX);

const time = (description: string) => text(description, { format: 'date-time' });

const accessRule = object('', {
  service: text('The type of the service, such as `placement`.', { minLength: 1 }),
  path: text('The path of the request, in which `*` and `**` are wildcards.', { minLength: 1 }),
  method: choice('The method of the request.', ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']),
});

export const KeystoneApplicationCredential = defineResource({
  group: GROUP,
  kind: 'KeystoneApplicationCredential',
  plural: 'keystoneapplicationcredentials',
  shortNames: ['appcred'],
  versions: ['v1beta1'],
  description:
    "An application credential of a service's user, kept in a Secret and replaced before it expires.",
  spec: object(
    '',
    {
      userName: text('The user, in the domain `Default`. The credential is for the project `service`.'),
      secret: text("The Secret with the user's password.", { minLength: 1 }),
      passwordSelector: text('The key of that password.', { minLength: 1 }),
      roles: textList('The roles of the credential. The user must have each of them.', { minItems: 1 }),
      accessRules: optional(list('The only requests that the credential may make.', accessRule)),
      unrestricted: optional(defaulted(false, flag('Whether it may make further credentials and trusts.'))),
      expirationDays: optional(defaulted(365, integer('How long each credential lasts.', { minimum: 2 }))),
      gracePeriodDays: optional(
        defaulted(182, integer('How long before its expiry a credential is replaced.', { minimum: 1 })),
      ),
    },
    {
      rules: [
        {
          rule: 'self.gracePeriodDays < self.expirationDays',
          message: 'gracePeriodDays must be smaller than expirationDays',
        },
      ],
    },
  ),
  status: optionals('', {
    acID: text("The current credential's id in Keystone."),
    secretName: text('The Secret of the current credential.'),
    previousSecretName: text('The Secret of the credential before it, which still works.'),
    createdAt: time('When the current credential was stored.'),
    expiresAt: time('When it expires. A time in the past asks for a rotation.'),
    rotationEligibleAt: time('When it will be replaced.'),
    lastRotated: time('When it replaced another.'),
    securityHash: text('A digest of the `roles`, `accessRules` and `unrestricted` that it was issued with.'),
    ...reported,
  }),
  columns: [
    column('ACID', '.status.acID'),
    column('SecretName', '.status.secretName'),
    column('LastRotated', '.status.lastRotated'),
    column('RotationEligible', '.status.rotationEligibleAt'),
    ...readyColumns,
  ],
});

export type KeystoneApplicationCredential = ObjectOf<typeof KeystoneApplicationCredential>;
export type ApplicationCredentialWithDefaults = WithDefaults<typeof KeystoneApplicationCredential>;
