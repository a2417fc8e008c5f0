import {
  databaseRule,
  expose,
  probeOverrides,
  readyColumns,
  scale,
  serviceFields,
  serviceStatusFields,
  serviceUserFields,
} from '@plinth/api-openstack';
import {
  column,
  defaulted,
  defineResource,
  object,
  type ObjectOf,
  optionalFields,
  optionals,
  text,
  textMap,
} from '@plinth/api-schema';

const { containerImage, ...shared } = serviceFields;
const { auth, ...user } = serviceUserFields('placement', 'PlacementPassword');

/** The options that a PlacementAPI and a control plane's template have in common. */
export const placementFields = {
  ...shared,
  databaseAccount: defaulted('placement', text('The MariaDBAccount to log in with.')),
  ...user,
  auth: optionals(
    'Another way to log in to Keystone.',
    {
      ...auth.properties,
      applicationCredential: text(
        'A KeystoneApplicationCredential. The pods log in with its current Secret, and follow each rotation.',
      ),
    },
    {
      rules: [
        {
          rule: '!has(self.applicationCredential) || !has(self.applicationCredentialSecret) || size(self.applicationCredential) == 0 || size(self.applicationCredentialSecret) == 0',
          message: 'set applicationCredential or applicationCredentialSecret, not both',
        },
      ],
    },
  ),
  defaultConfigOverwrite: textMap("Files to put beside Placement's configuration.", {
    maxProperties: 8,
    rules: [
      {
        rule: "self.all(key, key == 'policy.yaml')",
        message: 'Only the following keys are valid: policy.yaml',
      },
    ],
  }),
  override: optionals('Changes to generated objects.', {
    ...shared.override.properties,
    probes: probeOverrides,
  }),
};

export const PlacementApi = defineResource({
  group: 'placement.openstack.org',
  kind: 'PlacementAPI',
  plural: 'placementapis',
  shortNames: [],
  versions: ['v1beta1'],
  description: "A running Placement, registered in Keystone's catalog. A namespace has one.",
  spec: object(
    '',
    {
      secret: text("The Secret with the service user's password."),
      ...optionalFields({ containerImage, ...placementFields, expose }),
    },
    { rules: [databaseRule] },
  ),
  status: optionals('', {
    ...serviceStatusFields,
    applicationCredentialSecret: text('The Secret of the application credential that all pods last had.'),
  }),
  columns: [column('NetworkAttachments', '.spec.networkAttachments'), ...readyColumns],
  scale,
});

export type PlacementApi = ObjectOf<typeof PlacementApi>;
