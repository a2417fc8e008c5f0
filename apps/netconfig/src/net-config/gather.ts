import { IpSet, MacAddress, Net, NetAttachment, type NetConfig, type States } from '@plinth/api-director';
import type { Sources } from '@plinth/runtime';
import { readBackupPause, readNamespaceDeletion } from '../common/surroundings';
import { type Demand, readDemand } from '../demand/demand';

export const STATES: States = { ready: 'Configured', waiting: 'Configuring' };

/** The lists are the whole namespace's, so that a name which someone else has taken is seen. */
export interface Inputs {
  readonly config: NetConfig;
  readonly nets: readonly Net[];
  readonly attachments: readonly NetAttachment[];
  readonly macLedgers: readonly MacAddress[];
  readonly ipSets: readonly IpSet[];
  readonly demand: Demand;
  readonly pause: string | undefined;
  readonly namespaceIsGoing: boolean;
  /** The source of new MAC addresses. */
  readonly seed: Uint8Array;
}

export async function gather(config: NetConfig, { read, randomBytes }: Sources): Promise<Inputs> {
  const { namespace } = config.metadata;
  const [nets, attachments, macLedgers, ipSets, demand, pause, namespaceIsGoing] = await Promise.all([
    read.list(Net, { namespace }),
    read.list(NetAttachment, { namespace }),
    read.list(MacAddress, { namespace }),
    read.list(IpSet, { namespace }),
    readDemand(read, namespace),
    readBackupPause(config, STATES, read),
    readNamespaceDeletion(config, read),
  ]);
  return {
    config,
    nets,
    attachments,
    macLedgers,
    ipSets,
    demand,
    pause,
    namespaceIsGoing,
    seed: randomBytes(32),
  };
}
