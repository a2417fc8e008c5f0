import { annotationOf, groupBy, isTerminating } from '@plinth/api-kubernetes';
import type { BareMetalHost } from '@plinth/api-machines';
import { NODE_ANNOTATION, RELEASE_ANNOTATION } from '@plinth/api-vino';
import type { Inputs } from './inputs';
import { hostNameOf, isLabelledFor, isUnlabelled } from './names';
import { vmNamesOf } from './spec/layout';

export const isInUse = ({ spec }: BareMetalHost): boolean =>
  Boolean(spec?.consumerRef ?? spec?.image?.url ?? spec?.customDeploy ?? spec?.externallyProvisioned);

/** A person has annotated it for deletion, or has deleted it. */
export const isMarkedForDeletion = (host: BareMetalHost): boolean =>
  isTerminating(host) || annotationOf(host, RELEASE_ANNOTATION) === 'true';

export const isProtected = (host: BareMetalHost): boolean => isInUse(host) && !isMarkedForDeletion(host);

/** `BareMetalHost a (used by Machine users/one)`. */
export function describeUse({ metadata, spec }: BareMetalHost): string {
  const { kind = 'its consumer', namespace = '', name = '' } = spec?.consumerRef ?? {};
  return `BareMetalHost ${metadata.name} (${spec?.consumerRef ? `used by ${kind} ${namespace}/${name}` : 'provisioned'})`;
}

/** The Vino's hosts by their node's name. The original labelled none, so those count that have the expected names. */
export function hostsByNode({ vino, hosts, nodes }: Inputs): ReadonlyMap<string, readonly BareMetalHost[]> {
  const all = [...hosts.values()];
  const vms = all.some(isUnlabelled) ? vmNamesOf(vino) : [];
  const expected = new Map(
    nodes.flatMap(({ metadata: { name } }) => vms.map((vm) => [hostNameOf(vino, name, vm), name] as const)),
  );
  return groupBy(
    all.filter((host) => (isUnlabelled(host) ? expected.has(host.metadata.name) : isLabelledFor(vino, host))),
    (host) => annotationOf(host, NODE_ANNOTATION) ?? expected.get(host.metadata.name) ?? '',
  );
}
