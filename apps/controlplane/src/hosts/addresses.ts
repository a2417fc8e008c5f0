import { LABELS, requestedSubnets } from '@plinth/api-director';
import { type KubeObject, type Labels, nameOf, own } from '@plinth/api-kubernetes';
import { awaiting, isTrue, listSome, type Outcome, quoting, waiting } from '@plinth/conditions';
import type { HostMap } from './entries';
import type { Network } from './networks';
import { liveReservations } from './reservations';

/** `object`'s labels, asking for addresses on these networks. No others stay but those of the `held` subnets. */
export function requestLabels(
  object: KubeObject,
  networks: readonly Network[],
  held: readonly string[] = [],
): Labels | undefined {
  const labelFor = (subnet: string) => `${LABELS.subnet}/${subnet}`;
  const withdrawn = new Set(
    requestedSubnets(object)
      .filter((subnet) => !held.includes(subnet))
      .map(labelFor),
  );
  const config = networks[0]?.config.metadata.name;
  const labels = [
    ...Object.entries(object.metadata.labels ?? {}).filter(([key]) => !withdrawn.has(key)),
    ...networks.map(({ subnet }) => [labelFor(subnet), 'true'] as const),
    ...(config ? [LABELS.netConfig, LABELS.netConfigToWake].map((key) => [key, config] as const) : []),
  ];
  return labels.length > 0 ? Object.fromEntries(labels) : undefined;
}

export const reservedHostnames = (networks: readonly Network[], role: string): string[] =>
  networks.flatMap(({ net }) => [...liveReservations(net, role).keys()]);

export interface Addressing {
  /** What the host's entry shows: what netconfig publishes, else what the entry showed before. */
  readonly shown: Record<string, string>;
  /** The networks on which netconfig has published no address for it. */
  readonly lacking: readonly Network[];
  /** It has them all, and the stored status shows them. Only then may a machine be given them. */
  readonly isUsable: boolean;
}

/**
 * Looks up the addresses of a role's hosts. A NetConfig publishes by hostname alone, so an address counts only if the
 * ledger has it under this role: someone else may have a host of the same name.
 */
export function addressBook(
  networks: readonly Network[],
  role: string,
  stored: HostMap | undefined,
): (hostname: string) => Addressing {
  const ledgers = networks.map((network) => ({ network, reserved: liveReservations(network.net, role) }));
  return (hostname) => {
    const lines = ledgers.map(({ network, reserved }) => {
      const published = own(own(network.config.status?.hosts, hostname)?.ipaddresses, network.subnet);
      const issued = published?.split('/')[0] === reserved.get(hostname) ? published : undefined;
      return { network, issued, before: own(own(stored, hostname)?.ipaddresses, network.subnet) };
    });
    return {
      shown: Object.fromEntries(
        lines.flatMap(({ network, issued, before }) => {
          const address = issued ?? before;
          return address ? [[network.subnet, address] as const] : [];
        }),
      ),
      lacking: lines.filter(({ issued }) => !issued).map(({ network }) => network),
      isUsable: lines.every(({ issued, before }) => issued !== undefined && issued === before),
    };
  };
}

const REASON = 'WaitingOnIPsForHost';

/** Why these hosts cannot be used yet, if so. */
export function waitingForAddresses(hosts: ReadonlyMap<string, Addressing>): Outcome[] {
  const pending = [...hosts].filter(([, { isUsable }]) => !isUsable);
  if (pending.length === 0) return [];
  const lacking = pending.flatMap(([, { lacking }]) => lacking);
  const hostnames = listSome(pending.map(([hostname]) => hostname));
  const [first] = lacking;
  if (!first) return [waiting(REASON, `recording the addresses of ${hostnames}`)];

  const cause = `waiting for the addresses of ${hostnames} on ${listSome(lacking.map(({ subnet }) => subnet))}`;
  const refusing = lacking.find(({ config }) => isTrue(config.status?.conditions, 'Stalled'))?.config;
  if (refusing) return [quoting(waiting, REASON, refusing, `${cause}; ${nameOf(refusing)} says: `)];
  return [
    waiting(REASON, cause, {
      remedy: 'if this lasts, see that netconfig runs',
      awaited: awaiting(first.config),
    }),
  ];
}
