import { annotationOf, isTerminating, type KubeObject } from '@plinth/api-kubernetes';
import { IpPool } from '@plinth/api-vino';
import { type Cause, sentenceOf } from '@plinth/conditions';
import { PAUSE_ANNOTATION } from '@plinth/runtime';
import { PRODUCTS, resourcesOf } from './apps';
import { isOfKind } from './kinds';
import { listAt, textAt, valueAt } from './paths';

export interface Health {
  readonly state: 'Ready' | 'Waiting' | 'Stalled' | 'Deleting';
  /** Why it is not ready. */
  readonly message: string;
  /** The same, as values. Under a CRD without `status.causes`, the whole message is the only cause. */
  readonly causes: readonly Cause[];
}

const READY: Health = { state: 'Ready', message: '', causes: [] };

const because = (state: Health['state'], cause: Cause): Health => ({
  state,
  message: sentenceOf(cause),
  causes: [cause],
});

function causeIn(value: unknown): Cause {
  const text = (...path: string[]) => textAt(value, ...path);
  const kind = text('awaited', 'kind');
  const line = valueAt(value, 'line');
  return {
    reason: text('reason') ?? '',
    cause: text('cause') ?? '',
    remedy: text('remedy'),
    field: text('field'),
    awaited: kind
      ? { kind, name: text('awaited', 'name') ?? '', namespace: text('awaited', 'namespace') }
      : undefined,
    line: typeof line === 'number' ? line : undefined,
  };
}

/** Why the status does not describe the spec. */
function notObserved(object: KubeObject): Cause {
  if (annotationOf(object, PAUSE_ANNOTATION) === 'true')
    return { reason: 'Paused', cause: 'it is paused', remedy: `remove its annotation ${PAUSE_ANNOTATION}` };
  const product = PRODUCTS.find((each) => resourcesOf(each).some((resource) => isOfKind(object, resource)));
  return {
    reason: 'NotObserved',
    cause: 'no controller has looked at its spec yet',
    remedy: `if that lasts, check that ${product?.app.name ?? ''} runs and manages this namespace`,
  };
}

/** How an object of one of our kinds stands, from its status alone. */
export function healthOf(object: KubeObject): Health {
  const condition = (type: string) =>
    listAt(object.status, 'conditions').find((each) => valueAt(each, 'type') === type);
  const isTrue = (type: string) => valueAt(condition(type), 'status') === 'True';
  const reported = (state: Health['state']): Health => {
    const message = textAt(condition('Ready'), 'message') ?? '';
    const causes = listAt(object.status, 'causes').map(causeIn);
    const whole = { reason: textAt(condition('Ready'), 'reason') ?? '', cause: message };
    return { state, message, causes: causes.length > 0 ? causes : [whole] };
  };

  if (isTerminating(object))
    return isTrue('Ready')
      ? because('Deleting', { reason: 'Deleting', cause: 'it is being deleted' })
      : reported('Deleting');
  // An IPPool has no status.
  if (IpPool.is(object)) return READY;
  // The original's CRD may have no place for the generation.
  const { generation } = object.metadata;
  const observed =
    valueAt(object.status, 'observedGeneration') ?? valueAt(condition('Ready'), 'observedGeneration');
  if (!condition('Ready') || (observed ?? generation) !== generation)
    return because('Waiting', notObserved(object));
  return isTrue('Ready') ? READY : reported(isTrue('Stalled') ? 'Stalled' : 'Waiting');
}
