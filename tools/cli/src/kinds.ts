import type { Kind, KubeObject } from '@plinth/api-kubernetes';
import type { Resource } from '@plinth/api-schema';
import { APPS, RESOURCES } from './apps';

type Typed = Pick<KubeObject, 'apiVersion' | 'kind'>;

export const groupOf = ({ apiVersion }: Typed): string =>
  apiVersion.includes('/') ? (apiVersion.split('/')[0] ?? '') : '';

/** Whatever the version: all versions of one of our kinds share a schema. */
export const isOfKind = (object: Typed, kind: Kind): boolean =>
  object.kind === kind.kind && groupOf(object) === kind.group;

export const resourceOf = (object: Typed): Resource | undefined =>
  RESOURCES.find((resource) => isOfKind(object, resource));

let used: Kind[] | undefined;

/** The kinds that any app reads or writes. */
export const usedKinds = (): readonly Kind[] =>
  (used ??= [...new Set(APPS.flatMap((app) => app.assemble(new Map()).uses.map(({ kind }) => kind)))]);

export const kindOf = (object: Typed): Kind | undefined => usedKinds().find((kind) => isOfKind(object, kind));

export const keyOf = (object: Typed & { metadata: { namespace?: string; name: string } }): string =>
  `${groupOf(object)}/${object.kind}/${object.metadata.namespace ?? ''}/${object.metadata.name}`;

/** `OpenStackNet openstack/ctlplane`. */
export const fullNameOf = ({ kind, metadata: { namespace, name } }: KubeObject): string =>
  `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
