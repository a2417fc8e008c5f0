import { DaemonSet, Secret } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import { Vino } from '@plinth/api-vino';
import { restartPodsUntilReady } from '@plinth/lab-stand-ins';
import { hostSet, hypervisor, times, vino, vinoTemplates } from '@plinth/lab-workloads';
import { put, remove, setSpec, type Lifecycle, toggle } from './lifecycle';

const workers = (count: number, more: object = {}) => ({ nodes: [{ ...hostSet('worker', count), ...more }] });
const hypervisors = (namespace: string) => times(2, (index) => hypervisor(namespace, index));

export const vinoBmh: Lifecycle = {
  app: 'vino-bmh',
  flags: (_app, { namespace }) => [`--runtime-namespace=${namespace}`],
  prepare: ({ nodes }, namespace) =>
    Promise.all(hypervisors(namespace).map((node) => nodes.add(node.name, node))),
  // The app issues no address that any node shows.
  clearAway: ({ nodes }, namespace) =>
    Promise.all(hypervisors(namespace).map(({ name }) => nodes.remove(name))),
  awaited: [Vino],
  phases: {
    create: [put((namespace) => [...vinoTemplates(namespace), vino(namespace, 2)])],
    change: [
      setSpec(Vino, 'lab', { ...workers(3), bmcCredentials: { password: 'bmc-pw-2' } }),
      (client, namespace) => restartPodsUntilReady(client, { namespace, name: 'lab' }),
    ],
    'scale-down': [setSpec(Vino, 'lab', workers(1))],
    delete: [remove(Vino, 'lab')],
  },
  edits: [
    toggle(Vino, 'lab', workers(4), workers(2)),
    toggle(Vino, 'lab', workers(1), workers(2)),
    toggle(Vino, 'lab', workers(2, { bmhLabels: { a: 'b' } }), workers(2)),
    toggle(Vino, 'lab', workers(2, { networkDataTemplate: { name: 'absent' } }), workers(2)),
    toggle(Vino, 'lab', { nodes: [hostSet('worker', 2), hostSet('master', 1)] }, workers(2)),
    toggle(Vino, 'lab', { bmcCredentials: { username: 'other' } }, { bmcCredentials: { username: 'admin' } }),
  ],
  children: [
    { kind: Secret, name: /-credentials$/, patch: { data: { password: '' } } },
    { kind: Secret, name: /-network-data$/, patch: { data: { networkData: '' } } },
    { kind: BareMetalHost, name: /./ },
    { kind: DaemonSet, name: /./, patch: { spec: { template: { spec: { hostNetwork: false } } } } },
  ],
};
