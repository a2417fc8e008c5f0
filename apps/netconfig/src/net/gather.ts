import { LABELS, Net, NetAttachment, type States } from '@plinth/api-director';
import { isTerminating } from '@plinth/api-kubernetes';
import { NetworkAttachmentDefinition } from '@plinth/api-node-network';
import type { WithDefaults } from '@plinth/api-schema';
import type { Sources } from '@plinth/runtime';
import { staticDefinitionName } from '../common/names';
import { readBackupPause, readNamespaceDeletion } from '../common/surroundings';
import { readDemand } from '../demand/demand';
import { holdersOfNet, ipEntriesOf } from '../ledger/ip-ledger';

export const STATES: States = { ready: 'Configured', waiting: 'Waiting', readyReasonIsMessage: true };

export interface Definition {
  readonly name: string;
  /** The pod brings its own address. */
  readonly isStatic: boolean;
  readonly live: NetworkAttachmentDefinition | undefined;
}

export interface Inputs {
  readonly net: WithDefaults<typeof Net>;
  readonly attachments: readonly NetAttachment[];
  readonly definitions: readonly Definition[];
  readonly hasMultus: boolean;
  /** The consumers that deletion has to wait for. */
  readonly holders: readonly string[];
  readonly pause: string | undefined;
}

export async function gather(net: Net, { read }: Sources): Promise<Inputs> {
  const { namespace, name } = net.metadata;
  const definition = async (name: string, isStatic: boolean) => ({
    name,
    isStatic,
    live: await read.get(NetworkAttachmentDefinition, { namespace, name }),
  });
  const [attachments, definitions, pause, namespaceIsGoing] = await Promise.all([
    read.list(NetAttachment, { namespace, labels: { [LABELS.attachKey]: net.spec.attachConfiguration } }),
    Promise.all([definition(name, false), definition(staticDefinitionName(name), true)]),
    readBackupPause(net, STATES, read),
    readNamespaceDeletion(net, read),
  ]);
  const mayBeHeld =
    isTerminating(net) && !namespaceIsGoing && ipEntriesOf(net).some(({ deleted }) => !deleted);
  const holders = mayBeHeld ? holdersOfNet(await readDemand(read, namespace), net) : [];
  return {
    net: Net.withDefaults(net),
    attachments,
    definitions,
    hasMultus: read.isInstalled(NetworkAttachmentDefinition),
    holders,
    pause,
  };
}
