import {
  BaremetalSet,
  Client,
  ControlPlane,
  IpSet,
  MacAddress,
  Net,
  NetConfig,
  ProvisionServer,
  VmSet,
} from '@plinth/api-director';
import {
  KeystoneApi,
  KeystoneApplicationCredential,
  KeystoneEndpoint,
  KeystoneService,
} from '@plinth/api-keystone';
import {
  complete,
  ConfigMap,
  controllerOf,
  isTerminating,
  type Kind,
  type KubeObject,
  labelOf,
  nameOf,
  Namespace,
  Node,
  own,
  Secret,
} from '@plinth/api-kubernetes';
import { BareMetalHost, VirtualMachine } from '@plinth/api-machines';
import { CoreControlPlane, OpenStackVersion, PlacementApi } from '@plinth/api-placement';
import { IpPool, NAMESPACE_LABEL, Vino } from '@plinth/api-vino';
import { isMarker, stampedState } from '@plinth/runtime';
import type { AppFlags } from '../cluster/app-flags';
import type { Cluster } from '../cluster/connect';
import { poolsOf } from '../cluster/pools';
import { keyOf, usedKinds } from '../kinds';
import { textAt } from '../paths';
import { templatesOf } from './templates';

export interface Collection {
  /** In the order to restore them in. */
  readonly objects: readonly KubeObject[];
  /** What is left out, and why. */
  readonly notes: readonly string[];
}

/**
 * Ledgers, then the machines, then whoever holds addresses, and the NetConfig only after them all: it frees what it
 * finds no holder for. These are written even where a controller made them, since a remade one would come too late.
 */
const STATEFUL: readonly Kind[] = [
  Net,
  MacAddress,
  VirtualMachine,
  IpSet,
  VmSet,
  BaremetalSet,
  Client,
  ControlPlane,
  NetConfig,
  OpenStackVersion,
];

/** One that has a controller is made again by it, unless a stamp names it. */
const DECLARED: readonly Kind[] = [
  ProvisionServer,
  Vino,
  KeystoneApi,
  KeystoneService,
  KeystoneEndpoint,
  KeystoneApplicationCredential,
  PlacementApi,
  CoreControlPlane,
];

/** What Kubernetes, Helm or an app makes for the cluster that it is in. */
const isClusterBound = (object: KubeObject) =>
  /^(kubernetes\.io\/service-account-token|helm\.sh\/)/.test(textAt(object, 'type') ?? '') ||
  ['kube-root-ca.crt', 'openshift-service-ca.crt', 'osp-director-operator-fencing-kubeconfig'].includes(
    object.metadata.name,
  );

/** The first generation's copy of a spec. It is made again, and the original put the BMC password in it. */
const isVinoSpec = (object: KubeObject) =>
  ConfigMap.is(object) && own(object.data, 'vino-spec') !== undefined;

const listAll = async (cluster: Cluster, kinds: readonly Kind[], namespace: string) =>
  (await Promise.all(kinds.map((kind) => cluster.list(kind, namespace)))).flat();

/** As metal3 does, it follows no reference out of a host's namespace. */
async function secretsOf(cluster: Cluster, hosts: readonly BareMetalHost[]): Promise<Secret[]> {
  const named = new Set(
    hosts.flatMap(({ metadata: { namespace = '' }, spec }) =>
      [{ name: spec?.bmc?.credentialsName, namespace }, spec?.userData, spec?.networkData].flatMap((ref) =>
        ref?.name && (ref.namespace || namespace) === namespace ? `${namespace}/${ref.name}` : [],
      ),
    ),
  );
  const homes = new Set(hosts.map(({ metadata }) => metadata.namespace));
  return (await Promise.all([...homes].map((home) => cluster.list(Secret, home))))
    .flat()
    .filter(({ metadata: { namespace = '', name } }) => named.has(`${namespace}/${name}`));
}

export async function collect(cluster: Cluster, withSecrets: boolean, flags: AppFlags): Promise<Collection> {
  const { namespace } = cluster;
  const inputKinds = withSecrets ? [Secret, ConfigMap] : [ConfigMap];
  const [stateful, declared, inputs] = await Promise.all([
    listAll(cluster, STATEFUL, namespace),
    listAll(cluster, DECLARED, namespace),
    listAll(cluster, inputKinds, namespace),
  ]);
  const vinos = declared.filter(Vino.is);
  // An orphaning delete leaves hosts and addresses with nothing but a marker to show for them.
  const hasOrphans = inputs.some((object) => isMarker(object) && !controllerOf(object));
  const pools = await poolsOf(cluster, hasOrphans);
  const hasHosts = hasOrphans || vinos.length > 0 || stateful.some(BaremetalSet.is);
  const hosts = (hasHosts ? await cluster.list(BareMetalHost, undefined) : []).filter(
    (host) => labelOf(host, NAMESPACE_LABEL) === namespace || host.spec?.consumerRef?.namespace === namespace,
  );
  const templates = await templatesOf(cluster, { vinos, pools, withSecrets, flags });

  // A restored object waits for all that its stamp names.
  const stamped = [...stateful, ...declared].flatMap(stampedState);
  const isStamped = (object: KubeObject) =>
    stamped.some(({ kind, name }) => kind === object.kind && name === object.metadata.name);
  const covered: readonly Kind[] = [...STATEFUL, ...DECLARED, Secret, ConfigMap, BareMetalHost, IpPool, Node];
  const otherKinds = usedKinds().filter(
    (kind) => !covered.includes(kind) && stamped.some((ref) => ref.kind === kind.kind),
  );
  const isKept = (object: KubeObject) => isStamped(object) || !controllerOf(object);

  const found = [
    ...inputs.filter((object) => isKept(object) && !isClusterBound(object) && !isVinoSpec(object)),
    ...templates.objects,
    ...(withSecrets ? await secretsOf(cluster, hosts) : []),
    ...(await listAll(cluster, otherKinds, namespace)).filter(isStamped),
    ...pools,
    ...hosts,
    ...stateful,
    ...declared.filter(isKept),
  ];
  // A ledger that was deleted by mistake lasts as long as hosts have addresses in it.
  const isGoing = (object: KubeObject) => isTerminating(object) && !isStamped(object);
  const objects = found.filter((object) => !isGoing(object));

  const namespaces = await cluster.listAnywhere(Namespace);
  const homes = [...new Set([namespace, ...objects.flatMap(({ metadata }) => metadata.namespace ?? [])])].map(
    (name) =>
      namespaces?.find(({ metadata }) => metadata.name === name) ??
      complete(Namespace, { metadata: { name } }),
  );
  return {
    objects: [...new Map([...homes, ...objects].map((object) => [keyOf(object), object])).values()],
    notes: [
      ...templates.notes,
      ...found.filter(isGoing).map((object) => `${nameOf(object)} is left out, since it is being deleted.`),
    ],
  };
}
