import { annotationOf, labelOf, type Labels, type Manifest, type ObjectMeta } from '@plinth/api-kubernetes';
import { type BareMetalHost, type BareMetalHostSpec } from '@plinth/api-machines';
import { ADDRESSES_ANNOTATION, AGENT_ANNOTATION, NODE_ANNOTATION, VM_ANNOTATION } from '@plinth/api-vino';
import type { AgentState } from '../agent/steps';
import { isInUse } from '../in-use';
import type { Inputs } from '../inputs';
import type { Addressing, Host } from '../ledger/addressing';
import type { AddressValues } from '../ledger/published';
import { credentialsNameOf, labelsOf, networkDataNameOf, stemOf } from '../names';
import { isFirstGeneration } from '../spec/layout';
import { bmcAddressOf, isPlainHttp, mayChangeAddress, schemeOf } from './bmc-address';

const BOOT_MODES = { uefi: 'UEFI', bios: 'legacy' } as const;
const DEFAULT_ROOT_DEVICE = '/dev/vda';

/** The keys of the labels that we set, so that we can remove those and leave everyone else's. */
const OUR_LABELS = 'plinth.internal/labels';

interface Context {
  readonly addressing: Addressing;
  readonly hasNetworkData: boolean;
  readonly agent: AgentState | undefined;
}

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
  { addressing, agent }: Context,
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
  const inUseOn = live && isInUse(live) ? annotationOf(live, VM_ANNOTATION) : undefined;
  const uuid = inUseOn ?? agent?.vms.get(vm.name)?.uuid;
  return {
    ...(live?.metadata ?? { namespace: settings.namespace, name }),
    labels: { ...Object.fromEntries(others), ...ours },
    annotations: {
      ...live?.metadata.annotations,
      ...(agent && { [AGENT_ANNOTATION]: 'true' }),
      ...(uuid && { [VM_ANNOTATION]: uuid }),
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
  context: Context,
  inputs: Inputs,
): Manifest<BareMetalHost> & { spec: BareMetalHostSpec } {
  const { vino, hosts, settings } = inputs;
  const { addressing, hasNetworkData, agent } = context;
  const live = hosts.get(host.name);
  const old = live?.spec;
  const isFirst = isFirstGeneration(vino);
  const deviceName = host.vm.set.spec.rootDeviceName || (isFirst ? undefined : DEFAULT_ROOT_DEVICE);
  const fixedAddress = live && !mayChangeAddress(live) ? old?.bmc?.address : undefined;
  const scheme = schemeOf(vino, agent !== undefined, live);
  const address = fixedAddress || bmcAddressOf(scheme, addressing.nodeAddress, host.vm.name);
  const firmware = agent?.vms.get(host.vm.name)?.firmware;
  return {
    metadata: renderMetadata(host, context, live, inputs),
    spec: {
      online: false,
      ...old,
      bmc: {
        ...old?.bmc,
        address,
        credentialsName: old?.bmc?.credentialsName || credentialsNameOf(isFirst ? stemOf(vino) : host.name),
        disableCertificateVerification: isPlainHttp(address) || !vino.spec.redfish?.verifyCertificate,
      },
      ...(firmware && { bootMode: BOOT_MODES[firmware] }),
      // A host that is in use and has no boot MAC gets none, because its VM was not defined with our MACs.
      bootMACAddress: old?.bootMACAddress || (live && isInUse(live) ? undefined : host.bootMac),
      ...(deviceName && { rootDeviceHints: { ...old?.rootDeviceHints, deviceName } }),
      networkData: networkDataOf(host.name, hasNetworkData, live, settings.namespace),
    },
  };
}
