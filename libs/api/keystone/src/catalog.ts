import { readyColumns, reported } from '@plinth/api-openstack';
import {
  defineResource,
  flag,
  list,
  object,
  type ObjectOf,
  optional,
  optionals,
  text,
  textMap,
} from '@plinth/api-schema';
import { GROUP } from './api';

const serviceID = text("The service's id in the catalog.");

const unmanagedIDs = list(
  'The entries that someone else made. They are used as they are, and never changed or deleted.',
  text('An id in the catalog.'),
);

export const KeystoneService = defineResource({
  group: GROUP,
  kind: 'KeystoneService',
  plural: 'keystoneservices',
  shortNames: [],
  versions: ['v1beta1'],
  description: "A service in Keystone's catalog, and the user that it logs in as.",
  spec: object('', {
    serviceType: text('The type of the service, such as `placement`.', { minLength: 1 }),
    serviceName: text('Its name.', { minLength: 1 }),
    serviceDescription: optional(text('Its description.')),
    enabled: flag('Whether the catalog shows it.'),
    serviceUser: text('The user, who gets the roles `admin` and `service` in the project `service`.', {
      minLength: 1,
    }),
    secret: text("The Secret with the user's password."),
    passwordSelector: text('The key of that password.'),
  }),
  status: optionals('', {
    serviceID,
    serviceUser: text('The user that was last kept for it.'),
    passwordVersion: text(
      'Which user, and which version of the Secret, the password was last found to match.',
    ),
    refusedPasswordVersion: text(
      'Which user, and which version of the Secret, could not log in. That login is not tried again.',
    ),
    formerUsers: list(
      'The users that `serviceUser` named before. They stay until they are let go.',
      text("A user's name."),
    ),
    unmanagedIDs,
    ...reported,
  }),
  columns: readyColumns,
});

export type KeystoneService = ObjectOf<typeof KeystoneService>;

export const INTERFACES = ['admin', 'internal', 'public'];

export const KeystoneEndpoint = defineResource({
  group: GROUP,
  kind: 'KeystoneEndpoint',
  plural: 'keystoneendpoints',
  shortNames: [],
  versions: ['v1beta1'],
  description: "The URLs of a service in Keystone's catalog.",
  spec: object('', {
    serviceName: text('The name of the KeystoneService object.'),
    endpoints: textMap('The URL of each interface.', {
      maxProperties: 8,
      rules: [
        {
          rule: `self.all(key, key in ${JSON.stringify(INTERFACES)})`,
          message: 'the only keys are admin, internal and public',
        },
      ],
    }),
  }),
  status: optionals('', {
    serviceID,
    endpointIDs: textMap("The id of each interface's endpoint."),
    endpoints: list(
      'The endpoints as registered.',
      object('', { interface: text('The interface.'), url: text('Its URL.'), id: text('Its id.') }),
    ),
    formerIDs: list(
      'Its endpoints of a former region or service. They stay until they are let go.',
      text('An id in the catalog.'),
    ),
    unmanagedIDs,
    ...reported,
  }),
  columns: readyColumns,
});

export type KeystoneEndpoint = ObjectOf<typeof KeystoneEndpoint>;
