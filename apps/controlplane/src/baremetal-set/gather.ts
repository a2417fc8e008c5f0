import { BaremetalSet, ownerSelector, ProvisionServer } from '@plinth/api-director';
import { Secret } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import { beside, type Reader } from '@plinth/runtime';
import { readChildren } from '../common/children';
import { CONTROLLERS } from '../common/names';
import { gatherSet, type SetInputs } from '../hosts/set';
import { isCandidate } from './hardware';

export interface Inputs extends SetInputs<BaremetalSet> {
  readonly hasMetal3: boolean;
  readonly hostNamespace: string;
  /** Those that the set has claimed, and those that it could. */
  readonly machines: readonly BareMetalHost[];
  /** In the hosts' namespace, by name: the set's own, and those that its machines refer to. */
  readonly secrets: ReadonlyMap<string, Secret>;
  readonly provisionServer: ProvisionServer | undefined;
}

export const CLOUD_INIT_PARTS = ['userData', 'networkData'] as const;
export type CloudInitPart = (typeof CLOUD_INIT_PARTS)[number];

const secretPrefix = (set: BaremetalSet) => `${set.metadata.name}-cloudinit-`;

/** What follows the set's name in the name of a host's Secret. */
export const secretSuffix = (part: CloudInitPart, host: BareMetalHost): string =>
  `-cloudinit-${part.toLowerCase()}-${host.metadata.name}`;

export const secretName = (set: BaremetalSet, part: CloudInitPart, host: BareMetalHost): string =>
  set.metadata.name + secretSuffix(part, host);

/** `consumerRef` alone decides: labels can be edited, and UIDs change in a restore. */
export function isClaimedBy(host: BareMetalHost, { metadata }: BaremetalSet): boolean {
  const { kind, name, namespace } = host.spec?.consumerRef ?? {};
  return kind === BaremetalSet.kind && name === metadata.name && namespace === metadata.namespace;
}

export const claimedMachines = ({ set, machines }: Pick<Inputs, 'set' | 'machines'>): BareMetalHost[] =>
  machines.filter((host) => isClaimedBy(host, set));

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
  const referenced = claimedMachines({ set, machines })
    .flatMap(({ spec }) => CLOUD_INIT_PARTS.map((part) => spec?.[part]))
    .flatMap((ref) => (ref?.name && (ref.namespace ?? hostNamespace) === hostNamespace ? ref.name : []));
  for (const name of new Set(referenced)) {
    const secret = secrets.get(name) ?? (await read.get(Secret, { namespace: hostNamespace, name }));
    if (secret) secrets.set(name, secret);
  }
  return {
    ...common,
    hasMetal3: read.isInstalled(BareMetalHost),
    hostNamespace,
    machines,
    secrets,
    provisionServer,
  };
}
