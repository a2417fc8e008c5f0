import { MacAddress, Net, NetAttachment, type NetConfig, type States } from '@plinth/api-director';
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
  readonly demand: Demand;
  readonly pause: string | undefined;
  readonly namespaceIsGoing: boolean;
  /** The source of new MAC addresses. */
  readonly seed: Uint8Array;
}

export async function gather(config: NetConfig, { read, randomBytes }: Sources): Promise<Inputs> {
  const { namespace } = config.metadata;
  const [nets, attachments, macLedgers, demand, pause, namespaceIsGoing] = await Promise.all([
    read.list(Net, { namespace }),
    read.list(NetAttachment, { namespace }),
    read.list(MacAddress, { namespace }),
    readDemand(read, namespace),
    readBackupPause(config, STATES, read),
    readNamespaceDeletion(config, read),
  ]);
  return { config, nets, attachments, macLedgers, demand, pause, namespaceIsGoing, seed: randomBytes(32) };
}
