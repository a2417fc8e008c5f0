import type { Node } from '@plinth/api-kubernetes';
import { type BareMetalHost, provisioningStateOf } from '@plinth/api-machines';
import { AGENT_PORTS, type Vino } from '@plinth/api-vino';
import { awaiting, type Result, stalled } from '@plinth/conditions';

const SCHEME = /^redfish(-virtualmedia)?\+https?(?=:)/;
const PLAIN = 'redfish+http';

export function nodeAddressOf(node: Node): Result<string> {
  const address = node.status?.addresses?.find(({ type }) => type === 'InternalIP')?.address;
  if (address !== undefined) return { value: address };
  const cause = `node ${node.metadata.name} has no InternalIP, so metal3 cannot reach its Redfish service`;
  return { problem: stalled('NodeAddressMissing', cause, { awaited: awaiting(node) }) };
}

export const isPlainHttp = (address = ''): boolean => SCHEME.exec(address)?.[0].endsWith('+http') === true;

/** metal3's webhook accepts a new BMC address only in these states. */
export const mayChangeAddress = (live: BareMetalHost): boolean =>
  provisioningStateOf(live) === 'registering' || live.status?.operationalStatus === 'detached';

export const preferredSchemeOf = ({ spec }: Vino, hasAgent: boolean): string =>
  !hasAgent ? PLAIN : spec.redfish?.virtualMedia ? 'redfish-virtualmedia+https' : 'redfish+https';

/** A host keeps its scheme until a person detaches it. A restored one registers too, so that state is no such sign. */
export function schemeOf(vino: Vino, hasAgent: boolean, live: BareMetalHost | undefined): string {
  const isKept = hasAgent && live?.status?.operationalStatus !== 'detached';
  return (
    (isKept ? SCHEME.exec(live?.spec?.bmc?.address ?? '')?.[0] : undefined) ??
    preferredSchemeOf(vino, hasAgent)
  );
}

export function bmcAddressOf(scheme: string, nodeAddress: string, vm: string): string {
  const host = nodeAddress.includes(':') ? `[${nodeAddress}]` : nodeAddress;
  const port = scheme.endsWith('+http') ? AGENT_PORTS.http : AGENT_PORTS.https;
  return `${scheme}://${host}:${port}/redfish/v1/Systems/${vm}`;
}
