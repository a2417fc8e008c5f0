import { annotationOf, isTerminating, type KubeObject } from '@plinth/api-kubernetes';
import { IpPool } from '@plinth/api-vino';
import { PRODUCTS, resourcesOf } from './apps';
import { PAUSE_ANNOTATION } from '@plinth/runtime';
import { isOfKind } from './kinds';
import { listAt, textAt, valueAt } from './paths';

export interface Health {
  readonly state: 'Ready' | 'Waiting' | 'Stalled' | 'Deleting';
  /** Why it is not ready. */
  readonly message: string;
}

/** How an object of one of our kinds stands, from its status alone. */
export function healthOf(object: KubeObject): Health {
  const condition = (type: string) =>
    listAt(object.status, 'conditions').find((each) => valueAt(each, 'type') === type);
  const isTrue = (type: string) => valueAt(condition(type), 'status') === 'True';
  const message = textAt(condition('Ready'), 'message') ?? '';
  if (isTerminating(object))
    return { state: 'Deleting', message: isTrue('Ready') ? 'it is being deleted' : message };
  // A ledger, with no status of its own.
  if (IpPool.is(object)) return { state: 'Ready', message: '' };

  if (valueAt(object.status, 'observedGeneration') !== object.metadata.generation) {
    if (annotationOf(object, PAUSE_ANNOTATION) === 'true')
      return { state: 'Waiting', message: `it is paused; remove its annotation ${PAUSE_ANNOTATION}` };
    const app =
      PRODUCTS.find((product) => resourcesOf(product).some((resource) => isOfKind(object, resource)))?.app
        .name ?? '';
    return {
      state: 'Waiting',
      message: `no controller has looked at its spec yet; if that lasts, check that ${app} runs and manages this namespace`,
    };
  }
  return isTrue('Ready')
    ? { state: 'Ready', message: '' }
    : { state: isTrue('Stalled') ? 'Stalled' : 'Waiting', message };
}
