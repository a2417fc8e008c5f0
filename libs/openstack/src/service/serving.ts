import { byAge, type KubeObject, nameOf } from '@plinth/api-kubernetes';
import { type Outcome, stalled } from '@plinth/conditions';
import type { ServiceObject } from './subject';

/** The object that serves the namespace. Ages have whole seconds, so one that already serves comes before the oldest. */
export const servingAmong = <T extends ServiceObject>(apis: readonly T[]): T | undefined =>
  apis.toSorted(
    (a, b) => Number(b.status?.hash !== undefined) - Number(a.status?.hash !== undefined) || byAge(a, b),
  )[0];

/** Why `object` does not serve its namespace, if it does not. */
export function checkServing(object: KubeObject, serving: KubeObject | undefined): Outcome | undefined {
  if (!serving || serving.metadata.name === object.metadata.name) return undefined;
  return stalled('Duplicate', `${nameOf(serving)} already serves this namespace`, {
    remedy: 'delete one of the two',
  });
}
