import { IpSet, isConsumersIpSet, Net, NetConfig, netConfigOf, type States } from '@plinth/api-director';
import type { WithDefaults } from '@plinth/api-schema';
import type { Outcome } from '@plinth/conditions';
import type { Sources } from '@plinth/runtime';
import { readBackupPause } from '../common/surroundings';
import { type Claim, subnetsOf } from '../demand/claims';
import { readDemand } from '../demand/demand';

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

export async function gather(live: IpSet, { read }: Sources): Promise<Inputs> {
  const set = IpSet.withDefaults(live);
  const { namespace, name } = set.metadata;
  const role = set.spec.roleName.toLowerCase();
  const hostnames = Object.keys(set.status?.hosts ?? {});
  // Only rivals, so that one set's progress does not wake all the others.
  const isRival = ({ spec, status }: IpSet) =>
    spec.roleName.toLowerCase() === role ||
    hostnames.some((hostname) => Object.hasOwn(status?.hosts ?? {}, hostname));
  const readSource = async (subnet: string): Promise<Source> => {
    const nets = await read.list(Net, { namespace, where: ({ spec }) => spec.nameLower === subnet });
    const owner = nets[0] && netConfigOf(nets[0]);
    return {
      subnet,
      nets,
      config: owner === undefined ? undefined : await read.get(NetConfig, { namespace, name: owner }),
    };
  };
  const [{ refusals, claims }, sources, pause] = await Promise.all([
    readDemand(read, namespace, isRival),
    Promise.all(subnetsOf(set).map(readSource)),
    readBackupPause(set, STATES, read),
  ]);
  const refusal = [...refusals].find(
    ([{ consumer }]) => consumer.kind === set.kind && consumer.metadata.name === name,
  )?.[1];
  return { set, sources, refusal, pause, mirror: isConsumersIpSet(live) ? { live, claims } : undefined };
}
