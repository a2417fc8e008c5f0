import { digest, type KubeObject, labelOf, type Labels } from '@plinth/api-kubernetes';
import { NAME_LABEL, NAMESPACE_LABEL, type Vino } from '@plinth/api-vino';

/** Leaves room for the longest suffix of a Secret within 253 characters. */
const MAX_STEM = 240;
const HASH_LENGTH = 10;

/** A name that fits is left as it is, since the original gave the same. */
function fit(name: string, limit: number): string {
  if (name.length <= limit) return name;
  return `${name.slice(0, limit - HASH_LENGTH - 1).replace(/[.-]+$/, '')}-${digest(name).slice(0, HASH_LENGTH)}`;
}

const fullName = ({ metadata }: Vino): string => `${metadata.namespace ?? ''}-${metadata.name}`;

/** How pools, nodes and messages name a Vino. */
export const keyOf = ({ metadata }: Vino): string => `${metadata.namespace ?? ''}/${metadata.name}`;

/** The name of the DaemonSet and the ConfigMap. */
export const stemOf = (vino: Vino): string => fit(fullName(vino), MAX_STEM);

/** The name of the agent's DaemonSet. A namespace has no dot, so this is no other Vino's stem. */
export const agentNameOf = (vino: Vino): string => `agent.${stemOf(vino)}`;

export const authorityNameOf = (vino: Vino): string => `${stemOf(vino)}-ca`;

/** Stands for a Vino in one label. */
export const idOf = (vino: Vino): string => digest(keyOf(vino)).slice(0, 16);

export const hostNameOf = (vino: Vino, node: string, vm: string): string =>
  fit(`${fullName(vino)}-${node}-${vm}`, MAX_STEM);

/** What the names of all of a Vino's hosts and Secrets start with, however they were cut. */
export const namePrefixOf = (vino: Vino): string => `${fullName(vino)}-`.slice(0, 200).replace(/[.-]+$/, '');

/** `stem` is a host's name, or the Vino's for the Secret that hosts share. */
export const credentialsNameOf = (stem: string): string => `${stem}-credentials`;

export const networkDataNameOf = (host: string): string => `${host}-network-data`;

export const stemOfSecret = (name: string): string => name.replace(/-(credentials|network-data)$/, '');

export const labelsOf = ({ metadata }: Vino): Labels => ({
  [NAME_LABEL]: fit(metadata.name, 63),
  [NAMESPACE_LABEL]: metadata.namespace ?? '',
});

/** The Vino that labels name, as they spell it. Nothing that the original made has them, its pods aside. */
export const ownerIn = (labels: Labels | undefined): string | undefined =>
  labels?.[NAME_LABEL] === undefined ? undefined : `${labels[NAMESPACE_LABEL] ?? ''}/${labels[NAME_LABEL]}`;

export const isUnlabelled = (object: KubeObject): boolean => labelOf(object, NAME_LABEL) === undefined;

export const isLabelledFor = (vino: Vino, object: KubeObject): boolean =>
  ownerIn(object.metadata.labels) === ownerIn(labelsOf(vino));
