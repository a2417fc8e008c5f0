import {
  column,
  defineResource,
  flag,
  integer,
  object,
  type ObjectOf,
  optionals,
  textList,
} from '@plinth/api-schema';
import { countColumn, GROUP, provisioningColumns, reported, roleStays } from '../common';
import {
  deploymentSSHSecret,
  dnsSearchDomains,
  dnsServers,
  domainName,
  hostMap,
  passwordSecret,
  setProgress,
} from './hosts';
import { diskNamesFit, rootDiskRules, virtualMachine } from './virtual-machine';

export const VmSet = defineResource({
  group: GROUP,
  kind: 'OpenStackVMSet',
  plural: 'openstackvmsets',
  shortNames: ['osvmset', 'osvmsets', 'osvms'],
  versions: ['v1beta1', 'v1beta2'],
  description: 'The virtual machines of one role.',
  spec: object(
    '',
    {
      vmCount: integer('How many VMs to keep.', { minimum: 0 }),
      isTripleoRole: flag('Whether TripleO deploys onto the VMs. Only then do they get MAC addresses.'),
      deploymentSSHSecret,
      passwordSecret,
      domainName,
      bootstrapDns: dnsServers,
      dnsSearchDomains,
      ...virtualMachine,
    },
    { rules: [...rootDiskRules, diskNamesFit('vmCount')] },
  ),
  status: optionals('', {
    vmHosts: hostMap('The VMs, by hostname.'),
    provisioningStatus: setProgress,
    baseImageDVReady: flag('The base image is ready to be copied.'),
    vmpods: textList('Unused.'),
    ...reported,
  }),
  rules: [roleStays('vmHosts')],
  columns: [
    column('Cores', '.spec.cores', 'integer'),
    column('RAM', '.spec.memory', 'integer'),
    column('RootDisk', '.spec.rootDisk.diskSize', 'integer'),
    column('Desired', '.spec.vmCount', 'integer'),
    countColumn('Ready', 'readyCount'),
    ...provisioningColumns,
  ],
});

export type VmSet = ObjectOf<typeof VmSet>;
