import {
  annotationOf,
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
import type { ServiceSpec, ServiceStatus } from '@plinth/api-openstack';
import { done, type Outcome, stalled, summarize, waiting } from '@plinth/conditions';
import { apply, remove, type Step, update, type Write } from '@plinth/runtime';
import type { UpgradePath } from './release/path';

/** What differs from one OpenStack service to the next. */
export interface Profile {
  /** The kind that asks for the service. */
  readonly kind: Kind;
  /** Names its schema, its folder in `/etc`, its `service` label and its `-manage` command. */
  readonly name: string;
  readonly port: number;
  /** The user in the Kolla images. Other images run under it just as well. */
  readonly uid: number;
  /** Answers without a token. */
  readonly probePath: string;
  /** Its finalizer on other operators' objects, and then that finalizer's earlier spellings. */
  readonly finalizers: readonly [string, ...string[]];
  readonly upgrades: UpgradePath;
}

/** A KeystoneAPI or a PlacementAPI. */
export interface Owner extends KubeObject {
  spec: ServiceSpec;
  status?: ServiceStatus;
}

/** Whatever has children. */
export interface Parent {
  readonly owner: KubeObject;
}

/** The service that is being planned. */
export interface Subject extends Parent {
  readonly profile: Profile;
  readonly owner: Owner;
}

/** A step whose place in the plan is yet to be given. */
export type Work = Omit<Step, 'id'>;

export const labelsOf = ({ profile, owner }: Subject): Labels => ({
  service: profile.name,
  owner: owner.metadata.name,
});

export const refTo = ({ owner }: Parent, name: string) => ({
  namespace: owner.metadata.namespace,
  name,
});

export const childMetadata = (parent: Parent, name: string, labels?: Labels): ObjectMeta => ({
  ...refTo(parent, name),
  labels,
  ownerReferences: [controllerReference(parent.owner)],
});

export const ownedMetadata = (subject: Subject, name: string, labels = labelsOf(subject)): ObjectMeta =>
  childMetadata(subject, name, labels);

/** The labels of its ConfigMaps and Secrets. */
export function ownerLabelsOf({ profile, owner }: Subject): Labels {
  const { name, namespace = '', uid = '' } = owner.metadata;
  const prefix = `${profile.name}.openstack.org`;
  return { [`${prefix}/name`]: name, [`${prefix}/namespace`]: namespace, [`${prefix}/uid`]: uid };
}

/** By kind and name, since a restore changes the UID. */
export function isOurs({ owner }: Parent, object: KubeObject): boolean {
  const controller = controllerOf(object);
  return controller?.kind === owner.kind && controller.name === owner.metadata.name;
}

/** Why `live` cannot be written now, if so. An object without a controller is adopted. */
export function obstacleIn(parent: Parent, live: KubeObject | undefined): Outcome | undefined {
  const controller = live && controllerOf(live);
  if (live && isTerminating(live))
    return waiting('Deleting', `${nameOf(live)} is being deleted, and is made again once it is gone`);
  if (!controller || isOurs(parent, live)) return undefined;
  return stalled(
    'NameTaken',
    `${nameOf(live)} belongs to ${controller.kind} ${controller.name}; delete one of them`,
  );
}

/** Applies a child, unless its name is someone else's. */
export function ensure<T extends KubeObject>(
  parent: Parent,
  kind: Kind<T>,
  manifest: Manifest<T>,
  live: T | undefined,
): Work {
  const obstacle = obstacleIn(parent, live);
  return obstacle ? { outcome: obstacle } : { writes: [apply(kind, manifest, live)], outcome: done };
}

/** Deletes a child that is no longer wanted, if it is ours. */
export const discard = (parent: Parent, kind: Kind, live: KubeObject | undefined): Work => ({
  writes: live && isOurs(parent, live) ? [remove(kind, live)] : [],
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

/** Takes an annotation that permits something dangerous off the owner. It is for one occasion, and not for the next. */
export function spend({ profile, owner }: Subject, permission: string): Write[] {
  if (annotationOf(owner, permission) === undefined) return [];
  const others = Object.entries(owner.metadata.annotations ?? {}).filter(([name]) => name !== permission);
  const metadata = { ...owner.metadata, annotations: Object.fromEntries(others) };
  return [update(profile.kind, { ...owner, metadata }, owner)];
}
