import {
  controllerOf,
  controllerReference,
  isTerminating,
  type Kind,
  type KubeObject,
  type Labels,
  type Manifest,
  nameOf,
  type ObjectMeta,
} from '@plinth/api-kubernetes';
import type { ServiceSpec } from '@plinth/api-openstack';
import { done, type Outcome, stalled, summarize, waiting } from '@plinth/conditions';
import { apply, remove, type Step, type Write } from '@plinth/runtime';

/** What differs from one OpenStack service to the next. */
export interface Profile {
  /** Names its schema, its folder in `/etc`, its `service` label and its `-manage` command. */
  readonly name: string;
  readonly port: number;
  /** The user in the Kolla images. Other images run under it just as well. */
  readonly uid: number;
  /** Answers without a token. */
  readonly probePath: string;
  /** Its finalizer on other operators' objects, and then that finalizer's earlier spellings. */
  readonly finalizers: readonly [string, ...string[]];
}

/** A KeystoneAPI or a PlacementAPI. */
export interface Owner extends KubeObject {
  spec: ServiceSpec;
  status?: { hash?: Record<string, string> };
}

/** The service that is being planned. */
export interface Subject {
  readonly profile: Profile;
  readonly owner: Owner;
}

/** A step whose place in the plan is yet to be given. */
export type Work = Omit<Step, 'id'>;

export const labelsOf = ({ profile, owner }: Subject): Labels => ({
  service: profile.name,
  owner: owner.metadata.name,
});

export const refTo = ({ owner }: Pick<Subject, 'owner'>, name: string) => ({
  namespace: owner.metadata.namespace,
  name,
});

export const ownedMetadata = (
  subject: Subject,
  name: string,
  labels: Labels = labelsOf(subject),
): ObjectMeta => ({
  ...refTo(subject, name),
  labels,
  ownerReferences: [controllerReference(subject.owner)],
});

/** The labels of its ConfigMaps and Secrets. */
export function ownerLabelsOf({ profile, owner }: Subject): Labels {
  const { name, namespace = '', uid = '' } = owner.metadata;
  const prefix = `${profile.name}.openstack.org`;
  return { [`${prefix}/name`]: name, [`${prefix}/namespace`]: namespace, [`${prefix}/uid`]: uid };
}

/** By kind and name, since a restore changes the UID. */
export function isOurs({ owner }: Subject, object: KubeObject): boolean {
  const controller = controllerOf(object);
  return controller?.kind === owner.kind && controller.name === owner.metadata.name;
}

/** Why `live` cannot be written now, if so. An object without a controller is adopted. */
export function obstacleIn(subject: Subject, live: KubeObject | undefined): Outcome | undefined {
  const controller = live && controllerOf(live);
  if (live && isTerminating(live))
    return waiting('Deleting', `${nameOf(live)} is being deleted, and is made again once it is gone`);
  if (!controller || isOurs(subject, live)) return undefined;
  return stalled(
    'NameTaken',
    `${nameOf(live)} belongs to ${controller.kind} ${controller.name}; delete one of them`,
  );
}

/** Applies a child, unless its name is someone else's. */
export function ensure<T extends KubeObject>(
  subject: Subject,
  kind: Kind<T>,
  manifest: Manifest<T>,
  live: T | undefined,
): Work {
  const obstacle = obstacleIn(subject, live);
  return obstacle ? { outcome: obstacle } : { writes: [apply(kind, manifest, live)], outcome: done };
}

/** Deletes a child that is no longer wanted, if it is ours. */
export const discard = (subject: Subject, kind: Kind, live: KubeObject | undefined): Work => ({
  writes: live && isOurs(subject, live) ? [remove(kind, live)] : [],
  outcome: done,
});

/** All the writes of `works`, and the gravest of their outcomes. */
export function combine(...works: readonly Work[]): Work {
  const writes: Write[] = works.flatMap((work) => work.writes ?? []);
  return {
    writes,
    outcome: summarize(works.map(({ outcome }) => outcome)),
    notice: works.find(({ notice }) => notice)?.notice,
  };
}
