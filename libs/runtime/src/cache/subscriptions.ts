import type { KubeObject, ObjectRef } from '@plinth/api-kubernetes';

export interface Subscriber {
  /** Whether a change matters. Absent means that any does. */
  readonly concerns?: (before: KubeObject | undefined, after: KubeObject | undefined) => boolean;
  readonly wake: (object: KubeObject | undefined) => void;
}

/** The topic of a kind's installation or removal. */
export const AVAILABILITY = 'availability';

/** The topic of one object, of a namespace's, or of all. */
export const topicOf = ({ namespace = '', name = '' }: Partial<ObjectRef>): string => `${namespace}/${name}`;

/** Who waits for which objects of one kind. It is indexed by namespace and name, so a change costs only its own readers. */
export class Subscriptions {
  private readonly topics = new Map<string, Set<Subscriber>>();

  add(topic: string, subscriber: Subscriber): void {
    const subscribers = this.topics.get(topic);
    if (subscribers) subscribers.add(subscriber);
    else this.topics.set(topic, new Set<Subscriber>().add(subscriber));
  }

  remove(topic: string, subscriber: Subscriber): void {
    const subscribers = this.topics.get(topic);
    if (subscribers?.delete(subscriber) && subscribers.size === 0) this.topics.delete(topic);
  }

  /** `indexTopics` are those that the object has, or had, in the kind's indexes. */
  objectChanged(
    before: KubeObject | undefined,
    after: KubeObject | undefined,
    indexTopics: readonly string[] = [],
  ): void {
    const object = after ?? before;
    if (!object) return;
    const { namespace, name } = object.metadata;
    const selections = namespace ? [{ namespace, name }, { namespace }, {}] : [{ name }, {}];
    const subscribers = [...selections.map(topicOf), ...indexTopics].flatMap((topic) => [
      ...(this.topics.get(topic) ?? []),
    ]);
    for (const subscriber of new Set(subscribers))
      if (isConcerned(subscriber, before, after)) subscriber.wake(object);
  }

  availabilityChanged(): void {
    for (const subscriber of this.topics.get(AVAILABILITY) ?? []) subscriber.wake(undefined);
  }
}

function isConcerned({ concerns }: Subscriber, before?: KubeObject, after?: KubeObject): boolean {
  try {
    return concerns?.(before, after) ?? true;
  } catch {
    // The reconcile will meet the same error and report it. Thrown here, it would break the watch for everyone.
    return true;
  }
}
