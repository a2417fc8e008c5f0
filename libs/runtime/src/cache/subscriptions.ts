import { type Kind, type KubeObject, resourceName } from '@plinth/api-kubernetes';
import type { Selection } from '../client/api-client';

export interface Subscriber {
  /** Asked of the object before and after a change. Absent means any. */
  readonly matches?: (object: KubeObject) => boolean;
  readonly wake: (object: KubeObject | undefined) => void;
}

/** Stands for the installation or removal of a kind, in place of a selection of its objects. */
export const AVAILABILITY = 'availability';

const topicOf = (kind: Kind, selection: Selection | typeof AVAILABILITY): string =>
  selection === AVAILABILITY
    ? resourceName(kind)
    : `${resourceName(kind)}/${selection.namespace ?? ''}/${selection.name ?? ''}`;

/** Who waits for which objects. It is indexed by kind, namespace and name, so a change costs only its own readers. */
export class Subscriptions {
  private readonly topics = new Map<string, Set<Subscriber>>();

  /** Returns the function that ends the subscription. */
  add(kind: Kind, selection: Selection | typeof AVAILABILITY, subscriber: Subscriber): () => void {
    const topic = topicOf(kind, selection);
    const subscribers = this.topics.get(topic) ?? new Set();
    this.topics.set(topic, subscribers.add(subscriber));
    return () => {
      if (subscribers.delete(subscriber) && subscribers.size === 0) this.topics.delete(topic);
    };
  }

  objectChanged(kind: Kind, before: KubeObject | undefined, after: KubeObject | undefined): void {
    const object = after ?? before;
    if (!object) return;
    const { namespace, name } = object.metadata;
    for (const topic of new Set(
      [{ namespace, name }, { namespace }, {}].map((selection) => topicOf(kind, selection)),
    )) {
      for (const subscriber of this.topics.get(topic) ?? []) {
        if (concerns(subscriber, before) || concerns(subscriber, after)) subscriber.wake(object);
      }
    }
  }

  availabilityChanged(kind: Kind): void {
    for (const subscriber of this.topics.get(topicOf(kind, AVAILABILITY)) ?? []) subscriber.wake(undefined);
  }
}

function concerns({ matches }: Subscriber, object: KubeObject | undefined): boolean {
  try {
    return object !== undefined && (matches?.(object) ?? true);
  } catch {
    // The reconcile will meet the same error and report it. Thrown here, it would break the watch for everyone.
    return true;
  }
}
