import type { KubeObject } from '@plinth/api-kubernetes';
import { ADDRESSES_ANNOTATION, STARTED_ANNOTATION } from '@plinth/api-vino';
import {
  INHERITED_ANNOTATION,
  PRUNING_ANNOTATIONS,
  RESTORED_ANNOTATION,
  STATE_ANNOTATION,
} from '@plinth/runtime';

/** What the apps note on objects for themselves. */
const STAMPS = [
  STATE_ANNOTATION,
  RESTORED_ANNOTATION,
  ADDRESSES_ANNOTATION,
  STARTED_ANNOTATION,
  INHERITED_ANNOTATION,
  ...PRUNING_ANNOTATIONS,
];

export function withoutStamps(object: KubeObject): KubeObject {
  const others = Object.entries(object.metadata.annotations ?? {}).filter(([key]) => !STAMPS.includes(key));
  return { ...object, metadata: { ...object.metadata, annotations: Object.fromEntries(others) } };
}
