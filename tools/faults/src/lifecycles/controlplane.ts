import { BaremetalSet, Client, ControlPlane, GROUP, NetConfig, VmSet } from '@plinth/api-director';
import { Pod, Role, Secret } from '@plinth/api-kubernetes';
import { BareMetalHost, VirtualMachine } from '@plinth/api-machines';
import { baremetalSet, controlPlane, guestImage, machine, netConfig } from '@plinth/lab-workloads';
import { patch, put, remove, setSpec, type Lifecycle, toggle } from './lifecycle';

const MARK = { metadata: { annotations: { [`${GROUP}/delete-host`]: 'true' } } };
const role = (control: object) => ({ virtualMachineRoles: { control } });

export const controlplane: Lifecycle = {
  app: 'controlplane',
  helper: 'netconfig',
  flags: (app, { namespace }) => (app === 'controlplane' ? [`--host-namespace=${namespace}`] : []),
  awaited: [NetConfig, ControlPlane, VmSet, BaremetalSet, Client],
  phases: {
    create: [
      put((namespace) => [
        netConfig(namespace, 2, { preserveReservations: false }),
        guestImage(namespace),
        machine(namespace, 'machine-a'),
        controlPlane(namespace, 2),
        baremetalSet(namespace, 1),
      ]),
    ],
    change: [
      put((namespace) => machine(namespace, 'machine-b')),
      setSpec(ControlPlane, 'overcloud', role({ roleCount: 3, cores: 4 })),
      setSpec(BaremetalSet, 'compute', { count: 2 }),
    ],
    'scale-down': [
      patch(VirtualMachine, 'control-1', MARK),
      patch(BareMetalHost, 'machine-a', MARK),
      setSpec(ControlPlane, 'overcloud', role({ roleCount: 2 })),
      setSpec(BaremetalSet, 'compute', { count: 1 }),
    ],
    delete: [remove(ControlPlane, 'overcloud'), remove(BaremetalSet, 'compute'), remove(NetConfig, 'cloud')],
  },
  edits: [
    toggle(ControlPlane, 'overcloud', role({ memory: 8 }), role({ memory: 4 })),
    toggle(ControlPlane, 'overcloud', role({ roleCount: 1 }), role({ roleCount: 2 })),
    toggle(
      ControlPlane,
      'overcloud',
      role({ networks: ['absent'] }),
      role({ networks: ['ctlplane', 'internal_api'] }),
    ),
    toggle(
      ControlPlane,
      'overcloud',
      { additionalServiceVIPs: { Redis: 'internal_api' } },
      { additionalServiceVIPs: null },
    ),
    toggle(
      ControlPlane,
      'overcloud',
      { openStackClientImageURL: 'other:16.2' },
      { openStackClientImageURL: null },
    ),
    toggle(
      BaremetalSet,
      'compute',
      { deploymentSSHSecret: 'absent' },
      { deploymentSSHSecret: 'osp-controlplane-ssh-keys' },
    ),
  ],
  children: [
    { kind: Secret, name: /networkdata$/, patch: { data: { networkdata: '' } } },
    {
      kind: VirtualMachine,
      name: /./,
      patch: { spec: { template: { spec: { domain: { cpu: { cores: 9 } } } } } },
    },
    { kind: VmSet, name: /./, patch: { spec: { cores: 9 } }, isKept: true },
    { kind: Role, name: /./, patch: { rules: [] } },
    { kind: Pod, name: /client/ },
  ],
};
