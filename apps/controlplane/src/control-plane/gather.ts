import { BackupRequest, Client, type ControlPlane, isOwnedBy, VIP_ROLE, VmSet } from '@plinth/api-director';
import { ConfigMap, Pod, Secret } from '@plinth/api-kubernetes';
import type { Result } from '@plinth/conditions';
import { beside, type Sources } from '@plinth/runtime';
import { CONTROLLERS } from '../common/names';
import { pauseOf } from '../common/status';
import { type NetworkInputs, readNetworks } from '../hosts/networks';
import { type Consumer, readRivals } from '../hosts/rivals';
import { CLIENT_NAME } from './children';
import { refusalOf } from './refusal';
import { type Defaults, versionOf } from './release';
import { type Fresh, generateMissing, type LiveSecrets, readSecrets } from './secrets';
import { servicesOf, subnetsOf } from './vips';

export interface Inputs extends NetworkInputs {
  readonly plane: ControlPlane;
  readonly pause: string | undefined;
  readonly version: Result<string>;
  readonly rivals: readonly Consumer[];
  readonly secrets: LiveSecrets;
  readonly fresh: Fresh;
  readonly passwordSecret: Secret | undefined;
  readonly idmSecret: Secret | undefined;
  readonly caConfigMap: ConfigMap | undefined;
  /** Its own, and those that have the name of one of its roles. */
  readonly vmSets: readonly VmSet[];
  readonly client: Client | undefined;
  readonly pod: Pod | undefined;
}

export async function gather(plane: ControlPlane, sources: Sources, defaults: Defaults): Promise<Inputs> {
  const { read } = sources;
  const { metadata, spec } = plane;
  const { namespace } = metadata;
  const version = versionOf(plane, defaults);
  const pause = pauseOf(plane, await read.list(BackupRequest, { namespace }));
  const rivals = await readRivals(read, plane, [
    VIP_ROLE,
    ...servicesOf(plane, version.value).map(([role]) => role),
  ]);
  const secrets = await readSecrets(plane, read);
  // RSA keys take seconds, so they are made only if the plan will use them. The other reads follow, to be current.
  const acts = pause === undefined && !refusalOf(plane, version, rivals);
  const fresh = acts ? await generateMissing(plane, secrets, sources) : {};

  const names = new Set(
    Object.values(spec.virtualMachineRoles).map(({ roleName }) => roleName.toLowerCase()),
  );
  const isRelevant = (set: VmSet) =>
    names.has(set.metadata.name) || isOwnedBy(set, plane, CONTROLLERS.controlPlane);
  const vmSets = await read.list(VmSet, { namespace, where: isRelevant });
  return {
    plane,
    pause,
    version,
    rivals,
    secrets,
    fresh,
    ...(await readNetworks(read, namespace, subnetsOf(plane, version.value, vmSets))),
    passwordSecret: await read.get(Secret, beside(plane, spec.passwordSecret)),
    idmSecret: await read.get(Secret, beside(plane, spec.idmSecret)),
    caConfigMap: await read.get(ConfigMap, beside(plane, spec.caConfigMap)),
    vmSets,
    client: await read.get(Client, beside(plane, CLIENT_NAME)),
    pod: await read.get(Pod, beside(plane, CLIENT_NAME)),
  };
}
