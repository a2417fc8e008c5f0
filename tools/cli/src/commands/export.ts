import {
  BaremetalSet,
  Client,
  ControlPlane,
  IpSet,
  MacAddress,
  Net,
  NetConfig,
  VmSet,
} from '@plinth/api-director';
import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import {
  complete,
  ConfigMap,
  controllerOf,
  isTerminating,
  type Kind,
  type KubeObject,
  labelOf,
  Namespace,
  Secret,
} from '@plinth/api-kubernetes';
import { BareMetalHost, VirtualMachine } from '@plinth/api-machines';
import { CoreControlPlane, OpenStackVersion, PlacementApi } from '@plinth/api-placement';
import { NAMESPACE_LABEL, Vino } from '@plinth/api-vino';
import { type Cluster, type ClusterOptions, withCluster } from '../cluster/connect';
import { poolsOf } from '../cluster/pools';
import { CommandError } from '../errors';
import { keyOf, resourceOf } from '../kinds';
import { type Format, toYaml } from '../output/print';
import { textAt } from '../paths';
import { portable } from '../portable';

interface Options extends ClusterOptions {
  readonly output: Format;
  readonly secrets?: boolean;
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

/** Those that have a controller are made again by it. */
const DECLARED: readonly Kind[] = [
  Vino,
  KeystoneApi,
  KeystoneService,
  KeystoneEndpoint,
  PlacementApi,
  CoreControlPlane,
];

/** What Kubernetes, Helm or an app makes for the cluster that it is in. */
const isClusterBound = (object: KubeObject) =>
  /^(kubernetes\.io\/service-account-token|helm\.sh\/)/.test(textAt(object, 'type') ?? '') ||
  ['kube-root-ca.crt', 'openshift-service-ca.crt', 'osp-director-operator-fencing-kubeconfig'].includes(
    object.metadata.name,
  );

async function collect(cluster: Cluster, withSecrets: boolean): Promise<KubeObject[]> {
  const { namespace } = cluster;
  const listAll = async (kinds: readonly Kind[], where: string) =>
    (await Promise.all(kinds.map((kind) => cluster.list(kind, where)))).flat();
  const [stateful, declared, pools] = await Promise.all([
    listAll(STATEFUL, namespace),
    listAll(DECLARED, namespace),
    poolsOf(cluster),
  ]);
  const vinos = declared.filter(Vino.is);
  const hasHosts = vinos.length > 0 || stateful.some(BaremetalSet.is);
  const hosts = (hasHosts ? await cluster.list(BareMetalHost, undefined) : []).filter(
    (host) => labelOf(host, NAMESPACE_LABEL) === namespace || host.spec?.consumerRef?.namespace === namespace,
  );

  const templates = vinos.flatMap(({ spec }) => [
    spec.daemonSetOptions?.namespacedName,
    ...(spec.nodes ?? []).map((set) => set.networkDataTemplate),
  ]);
  const named = [
    ...templates.map((ref) => ({ namespace: ref?.namespace || namespace, name: ref?.name })),
    ...pools.map(({ metadata }) => ({ namespace: metadata.namespace, name: 'vino-daemonset-template' })),
    ...hosts.flatMap(({ metadata, spec }) =>
      [{ name: spec?.bmc?.credentialsName }, spec?.userData, spec?.networkData].map((ref) => ({
        namespace: metadata.namespace,
        ...ref,
      })),
    ),
  ].filter(({ name }) => name);
  const homes = [
    ...new Set([
      namespace,
      ...[...named, ...pools.map(({ metadata }) => metadata)].flatMap((ref) => ref.namespace ?? []),
    ]),
  ];
  const isNamed = ({ metadata }: KubeObject) =>
    named.some((ref) => ref.namespace === metadata.namespace && ref.name === metadata.name);
  const inputs = (
    await Promise.all(homes.map((home) => listAll(withSecrets ? [Secret, ConfigMap] : [ConfigMap], home)))
  )
    .flat()
    .filter(
      (object) =>
        isNamed(object) ||
        (object.metadata.namespace === namespace && !controllerOf(object) && !isClusterBound(object)),
    );
  const namespaces = await cluster.listAnywhere(Namespace);
  const home = (name: string) =>
    namespaces?.find(({ metadata }) => metadata.name === name) ?? complete(Namespace, { metadata: { name } });
  const objects = [
    ...homes.map(home),
    ...inputs,
    ...pools,
    ...hosts,
    ...stateful,
    ...declared.filter((object) => !controllerOf(object)),
  ];
  return [
    ...new Map(
      objects.filter((object) => !isTerminating(object)).map((object) => [keyOf(object), object]),
    ).values(),
  ];
}

export const exportNamespace = (options: Options): Promise<number> =>
  withCluster(options, async (cluster) => {
    const objects = await collect(cluster, options.secrets ?? false);
    if (!objects.some(resourceOf))
      throw new CommandError(`there is no object of Plinth's kinds in namespace ${cluster.namespace}`);
    const items = objects.map(portable);
    process.stdout.write(
      options.output === 'json'
        ? `${JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, null, 2)}\n`
        : toYaml(items),
    );
    if (!options.secrets)
      console.error(
        'Secrets are left out, and the keys and passwords with them. Add --secrets, or restore them first from elsewhere.',
      );
    if (!options.secrets && objects.some(Vino.is))
      console.error("A Vino's spec has its BMC password, so the output does too.");
    return 0;
  });
