import { BaremetalSet, ownerSelector, ProvisionServer } from '@plinth/api-director';
import { Secret } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import type { Reader } from '@plinth/runtime';
import { beside, readChildren } from '../common/children';
import { CONTROLLERS } from '../common/names';
import { gatherSet, type SetInputs } from '../hosts/set';
import { isCandidate } from './hardware';

export interface Inputs extends SetInputs<BaremetalSet> {
  readonly hasMetal3: boolean;
  readonly hostNamespace: string;
  /** Those that the set has claimed, and those that it could. */
  readonly machines: readonly BareMetalHost[];
  /** In the hosts' namespace, by name. */
  readonly secrets: ReadonlyMap<string, Secret>;
  readonly provisionServer: ProvisionServer | undefined;
}

export const CLOUD_INIT_PARTS = ['userData', 'networkData'] as const;
export type CloudInitPart = (typeof CLOUD_INIT_PARTS)[number];

const secretPrefix = (set: BaremetalSet) => `${set.metadata.name}-cloudinit-`;

export const secretName = (set: BaremetalSet, part: CloudInitPart, host: BareMetalHost): string =>
  `${secretPrefix(set)}${part.toLowerCase()}-${host.metadata.name}`;

/** `consumerRef` alone decides: labels can be edited, and UIDs change in a restore. */
export function isClaimedBy(host: BareMetalHost, { metadata }: BaremetalSet): boolean {
  const { kind, name, namespace } = host.spec?.consumerRef ?? {};
  return kind === BaremetalSet.kind && name === metadata.name && namespace === metadata.namespace;
}

export async function gather(set: BaremetalSet, read: Reader, hostNamespace: string): Promise<Inputs> {
  const [common, machines, provisionServer] = await Promise.all([
    gatherSet(set, read),
    read.list(BareMetalHost, {
      namespace: hostNamespace,
      where: (host) => isClaimedBy(host, set) || isCandidate(host, set),
    }),
    read.get(ProvisionServer, beside(set, set.spec.provisionServerName)),
  ]);
  const secrets = await readChildren(read, Secret, {
    namespace: hostNamespace,
    labels: ownerSelector(set, CONTROLLERS.baremetalSet),
    prefixes: [secretPrefix(set)],
  });
  return {
    ...common,
    hasMetal3: read.isInstalled(BareMetalHost),
    hostNamespace,
    machines,
    secrets,
    provisionServer,
  };
}
