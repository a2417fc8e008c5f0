import {
  choice,
  column,
  defaulted,
  defineResource,
  flag,
  integer,
  object,
  type ObjectOf,
  optional,
  optionals,
  text,
  textMap,
} from '@plinth/api-schema';
import { countColumn, GROUP, provisioningColumns, reported, roleStays } from '../common';
import {
  deploymentSSHSecret,
  dnsSearchDomains,
  dnsServers,
  hostMap,
  networks,
  passwordSecret,
  roleName,
  setProgress,
} from './hosts';

const exactMatch = flag('Ask for exactly this value, not for at least it.');
const amount = (description: string) => integer(description, { minimum: 1 });
const gbReq = (description: string) => optionals(description, { gb: amount('The size in GiB.'), exactMatch });

const hardwareReqs = optionals('The hardware that a machine must have.', {
  cpuReqs: optionals('Its processors.', {
    arch: choice('Their architecture.', ['x86_64', 'ppc64le']),
    countReq: optionals('Their number.', { count: amount('How many.'), exactMatch }),
    mhzReq: optionals('Their speed.', { mhz: amount('The clock rate in MHz.'), exactMatch }),
  }),
  memReqs: optionals('Its memory.', { gbReq: gbReq('How much.') }),
  diskReqs: optionals('One of its disks.', {
    gbReq: gbReq('Its size.'),
    ssdReq: optionals('Its type.', {
      ssd: flag('It must be solid-state.'),
      exactMatch: flag('With `ssd` false, it must be rotational.'),
    }),
  }),
});

const frozen = (field: string) => ({
  rule: `oldSelf.count == 0 || (has(self.${field}) == has(oldSelf.${field}) && (!has(self.${field}) || self.${field} == oldSelf.${field}))`,
  message: `${field} can be changed only while count is 0`,
});

export const BaremetalSet = defineResource({
  group: GROUP,
  kind: 'OpenStackBaremetalSet',
  plural: 'openstackbaremetalsets',
  shortNames: ['osbmset', 'osbmsets', 'osbms'],
  versions: ['v1beta1'],
  description: 'The bare-metal machines of one role.',
  spec: object(
    '',
    {
      roleName,
      count: optional(defaulted(0, integer('How many machines to claim.', { minimum: 0 }))),
      networks: networks(),
      ctlplaneInterface: text('The interface on the control plane network.'),
      baseImageUrl: optional(text('Where the machines fetch their image.')),
      baseImageChecksum: optional(
        text(
          'The SHA-256 or SHA-512 of that image, in hex. Without it, the machines fetch `<baseImageUrl>.md5sum`.',
          {
            pattern: '^([0-9a-fA-F]{64}){0,2}$',
          },
        ),
      ),
      provisionServerName: optional(text('The OpenStackProvisionServer that serves the image.')),
      bmhLabelSelector: optional(textMap('The labels of the BareMetalHosts that may be claimed.')),
      hardwareReqs: optional(hardwareReqs),
      deploymentSSHSecret,
      passwordSecret,
      bootstrapDns: dnsServers,
      dnsSearchDomains,
    },
    {
      rules: [
        {
          rule: "self.?baseImageUrl.orValue('') != '' || self.?provisionServerName.orValue('') != ''",
          message: 'baseImageUrl or provisionServerName must be set',
        },
        frozen('bmhLabelSelector'),
        frozen('hardwareReqs'),
      ],
    },
  ),
  status: optionals('', {
    baremetalHosts: hostMap('The machines, by hostname.'),
    provisioningStatus: setProgress,
    ...reported,
  }),
  rules: [roleStays('baremetalHosts')],
  columns: [
    column('Desired', '.spec.count', 'integer'),
    countColumn('Ready', 'readyCount'),
    ...provisioningColumns,
  ],
});

export type BaremetalSet = ObjectOf<typeof BaremetalSet>;
