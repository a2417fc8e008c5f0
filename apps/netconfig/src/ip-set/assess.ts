import { type IpSet, Net, ROLE_NAME } from '@plinth/api-director';
import { isTerminating, nameOf, own } from '@plinth/api-kubernetes';
import {
  awaiting,
  listSome,
  type Outcome,
  quoting,
  ready,
  stalled,
  summarize,
  waiting,
} from '@plinth/conditions';
import { poolUsage } from '../ledger/ip-ledger';
import { ledgerIndexOf } from '../ledger/ledger-index';
import { type DefaultedIpSet, hasError, type Inputs, type Source } from './gather';
import { hostnamesOf, isVip, keptHostnames } from './hostnames';

type Hosts = NonNullable<NonNullable<IpSet['status']>['hosts']>;

export interface Assessment {
  /** Undefined until the set can name its hosts. */
  readonly hosts: Hosts | undefined;
  readonly outcome: Outcome;
}

const ERROR = 'OpenStackIPSetError';
const PROVISIONED = ready('OpenStackIPSetProvisioned', 'All requested IPs have been reserved');
const INVALID_ROLE_NAME = stalled(
  ERROR,
  'spec.roleName starts the hostnames, so it takes 1 to 63 letters, digits, "-", "_" and "."',
);

/** An IPSet writes nothing but its status: the hostnames there are its request, and the addresses are copied beside them. */
export function assess({ set, sources, ...inputs }: Inputs): Assessment {
  const refusal = ROLE_NAME.test(set.spec.roleName) ? inputs.refusal : INVALID_ROLE_NAME;
  if (refusal !== undefined) {
    const kept = new Set(keptHostnames(set));
    const hosts =
      set.status?.hosts &&
      Object.fromEntries(Object.entries(set.status.hosts).filter(([hostname]) => kept.has(hostname)));
    return { hosts, outcome: { ...refusal, reason: ERROR, field: 'spec.roleName' } };
  }
  // Names wait for the ledgers, which may know them from before a restore.
  const missing = sources.flatMap((source) => sourceProblem(source) ?? []);
  if (!set.status?.hosts && missing.length > 0) return { hosts: undefined, outcome: summarize(missing) };

  const hostnames = hostnamesOf(
    set,
    sources.flatMap(
      ({ nets: [net] }) => (net && ledgerIndexOf(net).roles.get(set.spec.roleName.toLowerCase())) ?? [],
    ),
  );
  const answers = sources.map((source) => answer(set, source, hostnames));
  const hosts = hostnames.map((hostname) => {
    const addresses = answers.flatMap(({ subnet, addresses }) => {
      const address = addresses.get(hostname);
      return address === undefined ? [] : [[subnet, address] as const];
    });
    // A subnet that does not exist may be a misspelling of one that the host is on.
    const kept = missing.length > 0 ? own(set.status?.hosts, hostname)?.ipaddresses : undefined;
    const others = Object.entries(kept ?? {}).filter(
      ([name]) => !sources.some(({ subnet }) => subnet === name),
    );
    const ipaddresses = Object.fromEntries([...others, ...addresses]);
    return [hostname, { hostname, hostRef: hostname, ipaddresses }] as const;
  });
  const outcomes = [
    ...countProblems(set, hostnames),
    ...missing,
    ...answers.flatMap(({ outcome }) => outcome ?? []),
  ];
  return { hosts: Object.fromEntries(hosts), outcome: summarize(outcomes, PROVISIONED) };
}

function sourceProblem({ subnet, nets, config }: Source): Outcome | undefined {
  const [net, ...others] = nets;
  if (!net)
    return waiting('OSNetNotFound', `there is no ${Net.kind} for subnet ${subnet}`, {
      remedy: 'add the subnet to an OpenStackNetConfig, or correct spec.networks',
      field: 'spec.networks',
    });
  if (others.length > 0)
    return stalled('OSNetError', `${listSome(nets.map(nameOf))} all stand for subnet ${subnet}`, {
      remedy: 'keep one',
    });
  return config
    ? undefined
    : waiting('OSNetWaiting', `${nameOf(net)} has no OpenStackNetConfig to issue its addresses`, {
        remedy: `apply one with the subnet ${subnet}`,
        awaited: awaiting(net),
      });
}

function countProblems(set: DefaultedIpSet, hostnames: readonly string[]): Outcome[] {
  const { hostCount } = set.spec;
  const field = 'spec.hostCount';
  if (hostnames.length > hostCount) {
    const cause = `there are ${hostnames.length} hosts, and lowering spec.hostCount to ${hostCount} removes none`;
    const remedy = `list ${hostnames.length - hostCount} of ${listSome(hostnames)} in spec.deletedHosts`;
    return [
      { ...stalled('OpenStackIPSetWaitingOnDeletedHosts', cause, { remedy, field }), state: 'Waiting' },
    ];
  }
  if (!isVip(set) || hostnames.length === hostCount) return [];
  if (hostCount > 1)
    return [stalled(ERROR, 'a virtual IP is one host', { remedy: 'set spec.hostCount to 1', field })];
  return [
    stalled(ERROR, 'the one host of a virtual IP is in spec.deletedHosts', {
      remedy: 'take it out, or set spec.hostCount to 0',
      field: 'spec.deletedHosts',
    }),
  ];
}

/** The hosts' addresses on one subnet, and what they wait for. */
function answer(set: DefaultedIpSet, source: Source, hostnames: readonly string[]) {
  const { subnet, nets, config } = source;
  const ledger = nets[0] && ledgerIndexOf(nets[0]);
  const addresses = new Map<string, string>();
  const pending: string[] = [];
  for (const hostname of hostnames) {
    const entry = ledger?.hosts.get(hostname);
    const published = own(own(config?.status?.hosts, hostname)?.ipaddresses, subnet);
    // The ledger must agree, or the address could be that of another role's host of the same name.
    const isConfirmed =
      entry?.role === set.spec.roleName && !entry.deleted && published?.startsWith(`${entry.ip}/`) === true;
    // An address stays on show while its ledger is away, so that the ledger can be rebuilt from it.
    const shown = own(own(set.status?.hosts, hostname)?.ipaddresses, subnet);
    const [shownIp = ''] = shown?.split('/') ?? [];
    const address = isConfirmed
      ? published
      : entry?.ip === shownIp || !ledger?.ips.has(shownIp)
        ? shown
        : undefined;
    if (address !== undefined) addresses.set(hostname, address);
    if (!isConfirmed) pending.push(hostname);
  }
  const isNew = (hostname: string) =>
    !ledger?.hosts.has(hostname) &&
    own(own(config?.spec.reservations, hostname)?.ipReservations, subnet) === undefined;
  return {
    subnet,
    addresses,
    outcome: pending.length > 0 ? delay(source, pending, pending.some(isNew)) : undefined,
  };
}

function delay(
  { subnet, nets: [net], config }: Source,
  pending: readonly string[],
  needsFreeAddress: boolean,
): Outcome | undefined {
  if (!net || !config) return undefined;
  const hosts = listSome(pending);
  const awaited = awaiting(config);
  if (isTerminating(config))
    return stalled(ERROR, `${nameOf(config)} is being deleted, and gives ${hosts} no address`, {
      remedy: 'apply it again once it is gone',
      awaited,
    });
  if (!hasError(config))
    return waiting('WaitingOnIPsForHost', `waiting for ${nameOf(config)} to give addresses to ${hosts}`, {
      awaited,
    });
  if (needsFreeAddress && poolUsage(net, config)?.free === 0n)
    return stalled(ERROR, `subnet ${subnet} has no address left for ${hosts}`, {
      remedy: `widen its range in ${nameOf(config)}, or release hosts`,
      awaited,
    });
  const introduction = `waiting for addresses for ${hosts} from ${nameOf(config)}, which reports: `;
  return quoting(waiting, 'WaitingOnIPsForHost', config, introduction);
}
