import { ControlPlane, NetConfig } from '@plinth/api-director';
import { KeystoneApi } from '@plinth/api-keystone';
import { type Kind, Namespace, Node } from '@plinth/api-kubernetes';
import { PlacementApi } from '@plinth/api-placement';
import { Vino } from '@plinth/api-vino';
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
export interface Scenario {
  readonly app: string;
  readonly args?: readonly string[];
  /** An app that it needs, which is not timed. */
  readonly helper?: string;
  readonly sizes: readonly [small: number, large: number];
  readonly title: (size: number) => string;
  /** Brought to rest before the clock starts. */
  readonly ground: (size: number) => make.Item[];
  readonly request: (size: number) => make.Item[];
  readonly awaited: readonly Kind[];
  /** The last is the dependency whose latency is measured. */
  readonly neighbours: readonly [...Neighbour[], Neighbour];
  /** The resources that the result needs written, in the order in which they depend on each other. */
  readonly order: readonly (readonly string[])[];
  readonly timesFloor?: number;
  readonly mostWrites?: number;
}

/** The floor works in twins of these namespaces, with another prefix. */
export const PREFIX = 'bench-';

const HOME = `${PREFIX}0`;
const namespace = (name: string) => make.item(Namespace, { name });
const namespaces = (size: number) => make.times(size, (index) => `${PREFIX}${index}`);
const count = (size: number) => size.toLocaleString('en-US');

const hosts = (size: number) => [make.hostRequest(HOME, 'Compute', size, 6)];

export const manyHosts: Scenario = {
  app: 'netconfig',
  sizes: [100, 1000],
  title: (size) => `${count(size)} hosts on 6 networks, with MACs`,
  ground: () => [namespace(HOME), make.netConfig(HOME, 6)],
  request: hosts,
  awaited: [NetConfig],
  neighbours: [bridges],
  order: [
    ['openstacknets', 'openstackmacaddresses'],
    ['openstacknetconfigs/status', 'openstacknets/status', 'openstackmacaddresses/status'],
  ],
  timesFloor: 3,
  mostWrites: 40,
};

export const oneMoreHost: Scenario = {
  ...manyHosts,
  title: (size) => `One more host among ${count(size)}`,
  ground: (size) => [...manyHosts.ground(size), ...hosts(size)],
  request: (size) => hosts(size + 1),
  mostWrites: undefined,
};

// These VMs start by themselves.
const plane = (size: number) => make.controlPlane(HOME, size, { runStrategy: 'Always' });

export const manyVms: Scenario = {
  app: 'controlplane',
  helper: 'netconfig',
  sizes: [10, 100],
  title: (size) => `A control plane with ${size} VMs`,
  // Its RSA keys are made here.
  ground: () => [namespace(HOME), make.netConfig(HOME, 2), make.guestImage(HOME), plane(0)],
  request: (size) => [plane(size)],
  awaited: [ControlPlane],
  neighbours: [bridges, tokens, pods, machines],
  order: [
    ['openstackvmsets'],
    ['secrets'],
    ['virtualmachines'],
    ['openstackvmsets/status'],
    ['openstackcontrolplanes/status'],
  ],
  timesFloor: 2,
};

function node(index: number): make.Item {
  const { name, labels, address } = make.hypervisor(HOME, index);
  return make.item(Node, { name, labels }, { status: { addresses: [{ type: 'InternalIP', address }] } });
}

export const manyNodes: Scenario = {
  app: 'vino-bmh',
  args: [`--runtime-namespace=${HOME}`],
  sizes: [5, 50],
  title: (size) => `A Vino with ${size} nodes × 10 hosts`,
  ground: (size) => [namespace(HOME), ...make.vinoTemplates(HOME), ...make.times(size, node)],
  request: () => [make.vino(HOME, 10)],
  awaited: [Vino],
  neighbours: [daemonSets],
  order: [['vinoes'], ['ippools', 'secrets'], ['daemonsets', 'nodes'], ['baremetalhosts'], ['vinoes/status']],
  timesFloor: 2,
};

const BESIDE_PODS = ['secrets', 'configmaps', 'serviceaccounts', 'roles', 'services'];
const keystoneSpec = { ...make.EXTERNAL_DATABASE, externalCache: { servers: [] } };

export const manyKeystones: Scenario = {
  app: 'keystone',
  sizes: [20, 200],
  title: (size) => `${size} KeystoneAPIs in ${size} namespaces`,
  ground: (size) => [...namespaces(size).map(namespace), ...namespaces(size).map(make.passwords)],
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
  timesFloor: 2,
};

export const manyPlacements: Scenario = {
  app: 'placement',
  sizes: [20, 200],
  title: (size) => `${size} PlacementAPIs in ${size} namespaces`,
  ground: (size) => [...manyKeystones.ground(size), ...manyKeystones.request(size)],
  request: (size) => namespaces(size).map((name) => make.placementApi(name, make.EXTERNAL_DATABASE)),
  awaited: [PlacementApi],
  neighbours: [...catalog, jobs, deployments],
  order: [
    ...[['placementapis'], BESIDE_PODS, ['rolebindings'], ['jobs'], ['deployments']],
    ...[['keystoneservices', 'keystoneendpoints'], ['placementapis/status']],
  ],
};

/** One for each app. */
export const SCENARIOS = [manyHosts, manyVms, manyNodes, manyKeystones, manyPlacements];
