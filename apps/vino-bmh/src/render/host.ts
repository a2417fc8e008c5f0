import {
  annotationOf,
  labelOf,
  type Labels,
  type Manifest,
  type Node,
  type ObjectMeta,
} from '@plinth/api-kubernetes';
import {
  type BareMetalHost,
  type BareMetalHostSpec,
  METAL3_DETACHED,
  provisioningStateOf,
} from '@plinth/api-machines';
import { ADDRESSES_ANNOTATION, NODE_ANNOTATION } from '@plinth/api-vino';
import { awaiting, type Result, stalled } from '@plinth/conditions';
import { isInUse } from '../in-use';
import type { Inputs } from '../inputs';
import type { Addressing, Host } from '../ledger/addressing';
import type { AddressValues } from '../ledger/published';
import { credentialsNameOf, labelsOf, networkDataNameOf, stemOf } from '../names';
import { isFirstGeneration } from '../spec/layout';

const REDFISH_PORT = 8000;
const DEFAULT_ROOT_DEVICE = '/dev/vda';

/** The keys of the labels that we set, so that we can remove those and leave everyone else's. */
const OUR_LABELS = 'plinth.internal/labels';

/** The start of the Redfish address of each VM on a node. */
export function redfishRootOf(node: Node): Result<string> {
  const address = node.status?.addresses?.find(({ type }) => type === 'InternalIP')?.address;
  if (address === undefined) {
    const cause = `node ${node.metadata.name} has no InternalIP, so metal3 cannot reach its Redfish service`;
    return { problem: stalled('NodeAddressMissing', cause, { awaited: awaiting(node) }) };
  }
  const host = address.includes(':') ? `[${address}]` : address;
  return { value: `redfish+http://${host}:${REDFISH_PORT}/redfish/v1/Systems/` };
}

/** metal3's webhook accepts a new BMC address only in these states. */
const mayChangeAddress = (live: BareMetalHost): boolean =>
  ['', 'registering'].includes(provisioningStateOf(live)) ||
  live.status?.operationalStatus === 'detached' ||
  annotationOf(live, METAL3_DETACHED) !== undefined;

const addressesOf = ({ vm, ports }: Host, { networks }: Addressing): AddressValues => ({
  networks: networks.map(({ network, bridge, slice }) => ({
    name: network.name,
    bridgeIP: bridge?.ip,
    bridgeMAC: bridge?.mac,
    range: slice,
  })),
  domains: [
    {
      name: vm.name,
      interfaces: ports.map(({ name, network, ip, mac }) => ({
        name,
        network: network.name,
        ipAddress: ip,
        macAddress: mac,
      })),
    },
  ],
});

function renderMetadata(
  host: Host,
  addressing: Addressing,
  live: BareMetalHost | undefined,
  { vino, settings }: Inputs,
): ObjectMeta {
  const { name, vm } = host;
  const { node } = addressing.site;
  const { nodeLabelKeysToCopy = [] } = vino.spec;
  const copied = Object.entries(node.metadata.labels ?? {}).filter(([key]) =>
    nodeLabelKeysToCopy.includes(key),
  );
  const ours: Labels = { ...Object.fromEntries(copied), ...vm.set.labels, ...labelsOf(vino) };
  // The original kept no such record, and wrote an empty label for one that the node lacked.
  const before =
    live &&
    (annotationOf(live, OUR_LABELS)?.split(',') ??
      nodeLabelKeysToCopy.filter((key) => labelOf(live, key) === ''));
  const others = Object.entries(live?.metadata.labels ?? {}).filter(([key]) => !before?.includes(key));
  return {
    ...(live?.metadata ?? { namespace: settings.namespace, name }),
    labels: { ...Object.fromEntries(others), ...ours },
    annotations: {
      ...live?.metadata.annotations,
      [NODE_ANNOTATION]: node.metadata.name,
      [ADDRESSES_ANNOTATION]: JSON.stringify(addressesOf(host, addressing)),
      [OUR_LABELS]: Object.keys(ours).sort().join(','),
    },
  };
}

function networkDataOf(name: string, hasData: boolean, live: BareMetalHost | undefined, namespace: string) {
  const ours = { name: networkDataNameOf(name), namespace };
  const current = live?.spec?.networkData;
  if (live && current && isInUse(live)) return current;
  const isOurs = current?.name === ours.name && (current.namespace || namespace) === namespace;
  return hasData ? ours : isOurs ? undefined : current;
}

/** `live` with our fields brought up to date, and all others as they are. */
export function renderHost(
  host: Host,
  addressing: Addressing,
  hasNetworkData: boolean,
  inputs: Inputs,
): Manifest<BareMetalHost> & { spec: BareMetalHostSpec } {
  const { vino, hosts, settings } = inputs;
  const live = hosts.get(host.name);
  const old = live?.spec;
  const isFirst = isFirstGeneration(vino);
  const deviceName = host.vm.set.spec.rootDeviceName || (isFirst ? undefined : DEFAULT_ROOT_DEVICE);
  const fixedAddress = live && !mayChangeAddress(live) ? old?.bmc?.address : undefined;
  return {
    metadata: renderMetadata(host, addressing, live, inputs),
    spec: {
      online: false,
      ...old,
      bmc: {
        ...old?.bmc,
        address: fixedAddress || addressing.redfishRoot + host.vm.name,
        credentialsName: old?.bmc?.credentialsName || credentialsNameOf(isFirst ? stemOf(vino) : host.name),
        disableCertificateVerification: true,
      },
      // A host that is in use and has no boot MAC gets none, because its VM was not defined with our MACs.
      bootMACAddress: old?.bootMACAddress || (live && isInUse(live) ? undefined : host.bootMac),
      ...(deviceName && { rootDeviceHints: { ...old?.rootDeviceHints, deviceName } }),
      networkData: networkDataOf(host.name, hasNetworkData, live, settings.namespace),
    },
  };
}
