import { annotationOf, type KubeObject } from '@plinth/api-kubernetes';
import type { Entity } from '@plinth/keystone-client';

// Whose a user, service or endpoint is. Keystone stores attributes that it does not know, so the mark lives with the
// entity, and survives a restore of either side.

/** Names a user without a mark that may be taken over. */
export const ADOPT_USER = 'plinth.internal/adopt-user';
/** Names the namespace that an object was in before, whose marks count as its own. */
export const MOVED_FROM = 'plinth.internal/moved-from';

/** Keystone's database ignores case and accents, and its API the spaces around a name. */
const collator = new Intl.Collator('en', { sensitivity: 'base' });

export const isSameName = (a: unknown, b: unknown): boolean =>
  typeof a === 'string' && typeof b === 'string' && collator.compare(a.trim(), b.trim()) === 0;

export type Origin = 'created' | 'adopted';

export const markOf = ({ metadata }: KubeObject, origin: Origin) => ({
  plinth_namespace: metadata.namespace ?? '',
  plinth_object: metadata.name,
  plinth_origin: origin,
});

/** Keystone cannot remove an attribute, so a mark is given up by emptying it. */
export const NO_OWNER = { plinth_namespace: '', plinth_object: '' };

export const originOf = (entity: Entity): Origin =>
  entity.plinth_origin === 'created' ? 'created' : 'adopted';

/** The namespace whose mark it has. */
export const namespaceOf = ({ plinth_namespace }: Entity): string | undefined =>
  typeof plinth_namespace === 'string' && plinth_namespace !== '' ? plinth_namespace : undefined;

/** It has the mark of the object's namespace. */
export function isOurs(object: KubeObject, entity: Entity): boolean {
  const namespace = namespaceOf(entity);
  return (
    namespace !== undefined &&
    [object.metadata.namespace, annotationOf(object, MOVED_FROM)].includes(namespace)
  );
}

export const isForeign = (object: KubeObject, entity: Entity): boolean =>
  namespaceOf(entity) !== undefined && !isOurs(object, entity);

/** It has the mark of this very object. */
export const isMarkedFor = (object: KubeObject, entity: Entity): boolean =>
  isOurs(object, entity) && entity.plinth_object === object.metadata.name;

/**
 * Whether an entry without a mark was kept for the object before there were marks. `unmanaged` are the entries that the
 * status lists as only used.
 */
export const isInherited = (
  entity: Entity,
  recorded: readonly (string | undefined)[],
  unmanaged: readonly string[] = [],
): boolean =>
  namespaceOf(entity) === undefined && recorded.includes(entity.id) && !unmanaged.includes(entity.id);

/** The values of an annotation that lists names or ids, separated by commas. A name may have a comma itself. */
export function listedIn(object: KubeObject, annotation: string): string[] {
  const text = annotationOf(object, annotation) ?? '';
  return [...new Set([text, ...text.split(',')].map((item) => item.trim()).filter(Boolean))];
}

/** The fields of `wanted` that the entity does not have. */
export const changesTo = (
  entity: Entity,
  wanted: Readonly<Record<string, unknown>>,
): Record<string, unknown> =>
  Object.fromEntries(Object.entries(wanted).filter(([field, value]) => (entity[field] ?? '') !== value));
