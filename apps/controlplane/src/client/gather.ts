import { BackupRequest, type Client, type ControlPlane } from '@plinth/api-director';
import { ConfigMap, PersistentVolumeClaim, Pod, Secret } from '@plinth/api-kubernetes';
import { NetworkAttachmentDefinition } from '@plinth/api-node-network';
import { beside, type Reader } from '@plinth/runtime';
import { type LiveAccount, readAccount } from '../common/account';
import { type NetworkInputs, readNetworks } from '../hosts/networks';
import { readPlanes } from '../hosts/rivals';
import { CLIENT_ACCOUNT, VOLUME_SIZES } from './render';
import { SCRIPTS_CONFIG_MAP } from './scripts';

export interface Volume {
  readonly name: string;
  readonly size: string;
  readonly live: PersistentVolumeClaim | undefined;
}

export interface Inputs extends NetworkInputs {
  readonly client: Client;
  readonly image: string;
  readonly backups: readonly BackupRequest[];
  readonly planes: readonly ControlPlane[];
  /** The names of the NetworkAttachmentDefinitions that exist, of those that it needs. */
  readonly definitions: readonly string[];
  readonly sshSecret: Secret | undefined;
  readonly idmSecret: Secret | undefined;
  readonly gitSecret: Secret | undefined;
  readonly caConfigMap: ConfigMap | undefined;
  readonly scripts: ConfigMap | undefined;
  readonly account: LiveAccount;
  readonly volumes: readonly Volume[];
  readonly pod: Pod | undefined;
}

/** The NetworkAttachmentDefinition for pods that bring their own address. */
export const definitionName = (netName: string): string => `${netName}-static`;

export async function gather(client: Client, read: Reader, defaultImage: string): Promise<Inputs> {
  const { metadata, spec } = client;
  const { namespace } = metadata;
  const networks = await readNetworks(read, namespace, spec.networks ?? []);
  const readVolume = async ([key, size]: [string, string]): Promise<Volume> => {
    const name = `${metadata.name}-${key}`;
    return { name, size, live: await read.get(PersistentVolumeClaim, beside(client, name)) };
  };
  const definitions = await Promise.all(
    networks.nets.map((net) =>
      read.get(NetworkAttachmentDefinition, beside(client, definitionName(net.metadata.name))),
    ),
  );
  return {
    client,
    image: spec.imageURL || defaultImage,
    ...networks,
    definitions: definitions.flatMap((definition) => definition?.metadata.name ?? []),
    backups: await read.list(BackupRequest, { namespace }),
    planes: await readPlanes(read, namespace),
    sshSecret: await read.get(Secret, beside(client, spec.deploymentSSHSecret)),
    idmSecret: await read.get(Secret, beside(client, spec.idmSecret)),
    gitSecret: await read.get(Secret, beside(client, spec.gitSecret)),
    caConfigMap: await read.get(ConfigMap, beside(client, spec.caConfigMap)),
    scripts: await read.get(ConfigMap, beside(client, SCRIPTS_CONFIG_MAP)),
    account: await readAccount(read, client, CLIENT_ACCOUNT),
    volumes: await Promise.all(Object.entries(VOLUME_SIZES).map(readVolume)),
    pod: await read.get(Pod, metadata),
  };
}
