import { BackupRequest, type ProvisionServer } from '@plinth/api-director';
import { ConfigMap, Deployment, Pod } from '@plinth/api-kubernetes';
import { Provisioning, PROVISIONING_NAME } from '@plinth/api-machines';
import { beside, type Reader } from '@plinth/runtime';
import { type LiveAccount, readAccount } from '../common/account';
import { podNameOf, SERVER_ACCOUNT } from './render';

export interface Inputs {
  readonly server: ProvisionServer;
  /** The container image of image-server. */
  readonly image: string;
  /** Undefined for the interface with the node's own address. */
  readonly interfaceName: string | undefined;
  readonly caConfigMap: ConfigMap | undefined;
  readonly account: LiveAccount;
  readonly pod: Pod | undefined;
  /** Only the original makes one. */
  readonly deployment: Deployment | undefined;
  readonly backups: readonly BackupRequest[];
}

export async function gather(server: ProvisionServer, read: Reader, image: string): Promise<Inputs> {
  const { metadata, spec } = server;
  const provisioning = spec.interface ? undefined : await read.get(Provisioning, { name: PROVISIONING_NAME });
  return {
    server,
    image,
    interfaceName: spec.interface || provisioning?.spec?.provisioningInterface || undefined,
    caConfigMap: await read.get(ConfigMap, beside(server, spec.caConfigMap)),
    account: await readAccount(read, server, SERVER_ACCOUNT),
    pod: await read.get(Pod, beside(server, podNameOf(server))),
    deployment: await read.get(Deployment, metadata),
    backups: await read.list(BackupRequest, { namespace: metadata.namespace }),
  };
}
