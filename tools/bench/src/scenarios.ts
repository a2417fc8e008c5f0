import { ControlPlane, NetConfig } from '@plinth/api-director';
import { KeystoneApi } from '@plinth/api-keystone';
import { type Kind, Namespace, Node } from '@plinth/api-kubernetes';
import { PlacementApi } from '@plinth/api-placement';
import { Vino } from '@plinth/api-vino';
import type { Lab } from '@plinth/lab';
import * as make from '@plinth/lab-workloads';
import {
  bridges,
  catalog,
  daemonSets,
  deployments,
  jobs,
  machines,
  type Neighbour,
  pods,
  tokens,
} from './neighbours';

/** Work for one app, at any size. */
export interface Workload {
  readonly app: string;
  readonly args?: readonly string[];
  /** Starts what else it needs, and gives the flags that lead the app there. */
  readonly setUp?: (lab: Lab) => Promise<string[]>;
  /** An app that it needs, which is not timed. */
  readonly helper?: string;
  readonly name: string;
  readonly size: number;
  readonly title: string;
  /** These have converged before the clock starts. */
  readonly prerequisites: (size: number) => make.Item[];
  readonly request: (size: number) => make.Item[];
  readonly awaited: readonly Kind[];
  /** The last is the dependency whose latency is measured. */
  readonly neighbours: readonly [...Neighbour[], Neighbour];
}

/** Work that is compared with the release and with the floor. */
export interface Scenario extends Workload {
  /** The resources that the result needs written, in the order in which they depend on each other. */
  readonly order: readonly (readonly string[])[];
  /** The pass marks. They lie about a quarter above what was measured, and more where timing changes a count. */
  readonly limits: { readonly writes: number; readonly requests: number; readonly reconciles: number };
}

/** The floor works in copies of these namespaces, with another prefix. */
export const PREFIX = 'bench-';

export const HOME = `${PREFIX}0`;
export const namespace = (name: string) => make.item(Namespace, { name });
const namespaces = (size: number) => make.times(size, (index) => `${PREFIX}${index}`);

const hosts = (size: number) => [make.hostRequest(HOME, 'Compute', size, 6)];

export const manyHosts: Scenario = {
  app: 'netconfig',
  name: 'hosts',
  size: 1000,
  title: '1,000 hosts on 6 networks, with MACs',
  prerequisites: () => [namespace(HOME), make.netConfig(HOME, 6)],
  request: hosts,
  awaited: [NetConfig],
  neighbours: [bridges],
  order: [
    ['openstacknets', 'openstackmacaddresses'],
    ['openstacknetconfigs/status', 'openstacknets/status', 'openstackmacaddresses/status'],
  ],
  limits: { writes: 20, requests: 60, reconciles: 40 },
};

export const oneMoreHost: Scenario = {
  ...manyHosts,
  name: 'one-more-host',
  title: 'One more host among 1,000',
  prerequisites: (size) => [...manyHosts.prerequisites(size), ...hosts(size)],
  request: (size) => hosts(size + 1),
};

// These VMs start by themselves.
export const plane = (size: number) => make.controlPlane(HOME, size, { runStrategy: 'Always' });

export const manyVms: Scenario = {
  app: 'controlplane',
  helper: 'netconfig',
  name: 'vms',
  size: 100,
  title: 'A control plane with 100 VMs',
  // Its RSA keys are made here.
  prerequisites: () => [namespace(HOME), make.netConfig(HOME, 2), make.guestImage(HOME), plane(0)],
  request: (size) => [plane(size)],
  awaited: [ControlPlane],
  neighbours: [bridges, tokens, pods, machines],
  order: [
    ['openstackvmsets'],
    ['secrets', 'configmaps'],
    ['virtualmachines'],
    ['openstackvmsets/status'],
    ['openstackcontrolplanes/status'],
  ],
  limits: { writes: 270, requests: 350, reconciles: 40 },
};

export function node(index: number, cloud = HOME): make.Item {
  const { name, labels, address } = make.hypervisor(cloud, index);
  return make.item(Node, { name, labels }, { status: { addresses: [{ type: 'InternalIP', address }] } });
}

export const manyNodes: Scenario = {
  app: 'vino-bmh',
  args: [`--runtime-namespace=${HOME}`],
  name: 'vino',
  size: 50,
  title: 'A Vino with 50 nodes × 10 hosts',
  prerequisites: (size) => [
    namespace(HOME),
    ...make.vinoTemplates(HOME),
    ...make.times(size, (index) => node(index)),
  ],
  request: () => [make.vino(HOME, 10)],
  awaited: [Vino],
  neighbours: [daemonSets],
  order: [
    ['vinoes'],
    ['ippools', 'secrets', 'configmaps'],
    ['daemonsets', 'nodes'],
    ['baremetalhosts'],
    ['vinoes/status'],
  ],
  limits: { writes: 2000, requests: 2100, reconciles: 20 },
};

const BESIDE_PODS = ['secrets', 'configmaps', 'serviceaccounts', 'roles', 'services'];
const keystoneSpec = { ...make.EXTERNAL_DATABASE, externalCache: { servers: [] } };

export const manyKeystones: Scenario = {
  app: 'keystone',
  name: 'keystones',
  size: 50,
  title: '50 KeystoneAPIs in 50 namespaces',
  prerequisites: (size) => [...namespaces(size).map(namespace), ...namespaces(size).map(make.passwords)],
  request: (size) => namespaces(size).map((name) => make.keystoneApi(name, keystoneSpec)),
  awaited: [KeystoneApi],
  neighbours: [jobs, deployments],
  order: [
    ['keystoneapis'],
    BESIDE_PODS,
    ['rolebindings'],
    ['jobs'],
    ['deployments', 'cronjobs'],
    ['keystoneapis/status'],
  ],
  limits: { writes: 1750, requests: 2100, reconciles: 1000 },
};

export const manyPlacements: Scenario = {
  app: 'placement',
  name: 'placements',
  size: 50,
  title: '50 PlacementAPIs in 50 namespaces',
  prerequisites: (size) => [...manyKeystones.prerequisites(size), ...manyKeystones.request(size)],
  request: (size) => namespaces(size).map((name) => make.placementApi(name, make.EXTERNAL_DATABASE)),
  awaited: [PlacementApi],
  neighbours: [...catalog, jobs, deployments],
  order: [
    ['placementapis'],
    BESIDE_PODS,
    ['rolebindings'],
    ['jobs'],
    ['deployments'],
    ['keystoneservices', 'keystoneendpoints'],
    ['placementapis/status'],
  ],
  limits: { writes: 1500, requests: 1800, reconciles: 1000 },
};

/** One for each app. */
export const SCENARIOS = [manyHosts, manyVms, manyNodes, manyKeystones, manyPlacements];
