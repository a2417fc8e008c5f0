import { IpSet, isConsumersIpSet, Net, NetConfig, netConfigOf, type States } from '@plinth/api-director';
import { own, isTerminating } from '@plinth/api-kubernetes';
import type { WithDefaults } from '@plinth/api-schema';
import { currentState, isCurrent, isReady, type Outcome } from '@plinth/conditions';
import type { Index, Reader, Sources } from '@plinth/runtime';
import { readBackupPause } from '../common/surroundings';
import { type Claim, subnetsOf } from '../demand/claims';
import { ledgerIndexOf } from '../ledger/ledger-index';
import { readRivalry } from './rivals';

export const STATES: States = { ready: 'Provisioned', waiting: 'Waiting' };

/** A subnet that the set asks for. */
export interface Source {
  readonly subnet: string;
  /** One, if all is well. */
  readonly nets: readonly Net[];
  readonly config: NetConfig | undefined;
}

export type DefaultedIpSet = WithDefaults<typeof IpSet>;

export interface Inputs {
  readonly set: DefaultedIpSet;
  readonly sources: readonly Source[];
  /** Why another consumer has this set's role or one of its hosts, if so. */
  readonly refusal: Outcome | undefined;
  readonly pause: string | undefined;
  /** Set where it only repeats a consumer's request: the set as it is stored, and what the consumers ask for. */
  readonly mirror: { readonly live: IpSet; readonly claims: readonly Claim[] } | undefined;
}

const BY_SUBNET: Index<Net> = ({ spec }) => [spec.nameLower];

/** A set is woken by its own hosts' entries alone. One that gains a host writes its status, which wakes it too. */
async function readSource(set: DefaultedIpSet, subnet: string, read: Reader): Promise<Source> {
  const { namespace } = set.metadata;
  const hosts = Object.entries(set.status?.hosts ?? {});
  const ownEntries = (net: Net) => {
    const ledger = ledgerIndexOf(net);
    return [
      netConfigOf(net),
      ledger.roles.get(set.spec.roleName.toLowerCase()),
      hosts.map(([hostname, { ipaddresses }]) => [
        ledger.hosts.get(hostname),
        ledger.ips.has(own(ipaddresses, subnet)?.split('/')[0] ?? ''),
      ]),
    ];
  };
  const query = { namespace, indexed: { by: BY_SUBNET, keys: [subnet] } };
  const nets = await read.list(Net, { ...query, aspect: ownEntries });
  const owner = nets[0] && netConfigOf(nets[0]);
  if (owner === undefined) return { subnet, nets, config: undefined };

  const isWaiting = !isReady(set);
  const [config] = await read.list(NetConfig, {
    namespace,
    where: ({ metadata }) => metadata.name === owner,
    aspect: (each) => [
      hosts.map(([hostname]) => own(own(each.status?.hosts, hostname)?.ipaddresses, subnet)),
      isWaiting && [isTerminating(each), hasError(each) && each.metadata.resourceVersion],
    ],
  });
  // The cause that a waiting set gives then depends on how full the pool is.
  return {
    subnet,
    config,
    nets: isWaiting && config && hasError(config) ? await read.list(Net, query) : nets,
  };
}

export const hasError = (config: NetConfig): boolean =>
  isCurrent(config) && currentState(config.status?.conditions)?.type === 'Error';

export async function gather(live: IpSet, { read }: Sources): Promise<Inputs> {
  const set = IpSet.withDefaults(live);
  const [{ refusals, claims }, sources, pause] = await Promise.all([
    readRivalry(live, read),
    Promise.all(subnetsOf(set).map((subnet) => readSource(set, subnet, read))),
    readBackupPause(set, STATES, read),
  ]);
  const refusal = [...refusals].find(
    ([{ consumer }]) => consumer.kind === set.kind && consumer.metadata.name === set.metadata.name,
  )?.[1];
  return { set, sources, refusal, pause, mirror: isConsumersIpSet(live) ? { live, claims } : undefined };
}
