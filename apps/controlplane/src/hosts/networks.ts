import { LABELS, Net, NetConfig, netConfigOf } from '@plinth/api-director';
import { labelOf, nameOf, own } from '@plinth/api-kubernetes';
import { allOf, awaiting, isTrue, listSome, stalled, waiting, type Result } from '@plinth/conditions';
import type { Index, Reader } from '@plinth/runtime';
import { liveReservations } from './reservations';

/** A subnet that a spec names, with the objects that stand for it. */
export interface Network {
  readonly subnet: string;
  readonly net: Net;
  readonly config: NetConfig;
}

export interface NetworkInputs {
  readonly nets: readonly Net[];
  readonly configs: readonly NetConfig[];
}

const subnetOf = (net: Net) => labelOf(net, LABELS.subnet) ?? '';

const BY_SUBNET: Index<Net> = (net) => [subnetOf(net)];

/** With `role`, the reader uses no other role's addresses, and is not woken by them. */
export async function readNetworks(
  read: Reader,
  namespace: string | undefined,
  subnets: readonly string[],
  role?: string,
): Promise<NetworkInputs> {
  const ofNet = (net: Net) => [
    net.metadata.labels,
    netConfigOf(net),
    { ...net.spec, roleReservations: [...liveReservations(net, role ?? '')] },
  ];
  const indexed = { by: BY_SUBNET, keys: subnets };
  const nets = await read.list(Net, { namespace, indexed, aspect: role === undefined ? undefined : ofNet });
  const hostnames = [...new Set(nets.flatMap((net) => [...liveReservations(net, role ?? '').keys()]))];
  const ofConfig = ({ metadata, status }: NetConfig) => [
    metadata.generation,
    hostnames.map((hostname) => own(status?.hosts, hostname)?.ipaddresses),
    isTrue(status?.conditions, 'Stalled') && [status?.conditions, status?.causes],
  ];
  const owners = new Set(nets.map(netConfigOf));
  const configs = await read.list(NetConfig, {
    namespace,
    where: ({ metadata }) => owners.has(metadata.name),
    aspect: role === undefined ? undefined : ofConfig,
  });
  return { nets, configs };
}

/** In the order given, each once. */
export function resolveNetworks(
  { nets, configs }: NetworkInputs,
  subnets: readonly string[],
): Result<Network[]> {
  const absent = subnets.filter((subnet) => !nets.some((net) => subnetOf(net) === subnet));
  if (absent.length > 0) {
    const cause = `no OpenStackNet is labelled ${LABELS.subnet}=${listSome(absent, 8)}`;
    const remedy = 'add the subnet to an OpenStackNetConfig, or correct its name';
    return { problem: waiting('OSNetNotFound', cause, { remedy }) };
  }
  return allOf(
    [...new Set(subnets)].map((subnet): Result<Network> => {
      const matching = nets.filter((net) => subnetOf(net) === subnet);
      const [net] = matching;
      if (!net || matching.length > 1) {
        const cause = `${listSome(matching.map(nameOf))} are all labelled ${LABELS.subnet}=${subnet}`;
        return { problem: stalled('OSNetError', cause, { remedy: 'keep one' }) };
      }
      const config = configs.find(({ metadata }) => metadata.name === netConfigOf(net));
      if (config) return { value: { subnet, net, config } };
      const cause = `${nameOf(net)} belongs to no OpenStackNetConfig, so it issues no addresses`;
      return {
        problem: waiting('OSNetWaiting', cause, {
          remedy: `add subnet ${subnet} to one`,
          awaited: awaiting(net),
        }),
      };
    }),
  );
}

/** The network on which a machine is first reached. The older generation's Nets have no label for it. */
export function controlPlaneNetwork(networks: readonly Network[]): Result<Network> {
  const value = networks.find(
    ({ net, subnet }) =>
      (labelOf(net, LABELS.controlPlaneNetwork) ?? String(subnet === 'ctlplane')) === 'true',
  );
  if (value) return { value };
  const cause = `none of ${listSome(networks.map(({ subnet }) => subnet))} is on the control plane network`;
  return {
    problem: stalled('OSNetError', cause, { remedy: 'add one that is to networks', field: 'spec.networks' }),
  };
}
