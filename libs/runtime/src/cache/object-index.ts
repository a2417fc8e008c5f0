import type { KubeObject } from '@plinth/api-kubernetes';

/** The objects of one kind by keys that a function gives them, within each namespace. */
export class ObjectIndex {
  private readonly buckets = new Map<string, Map<string, KubeObject>>();

  constructor(
    private readonly id: number,
    private readonly keysOf: (object: KubeObject) => readonly string[],
  ) {}

  /** No namespace has a space, so this is no object's topic. */
  topicOf(namespace: string | undefined, key: string): string {
    return `${this.id} ${namespace ?? ''}/${key}`;
  }

  objectsIn(topics: readonly string[]): KubeObject[] {
    return [...new Set(topics.flatMap((topic) => [...(this.buckets.get(topic)?.values() ?? [])]))];
  }

  /** Returns the topics that the change concerns. */
  update(before: KubeObject | undefined, after: KubeObject | undefined): string[] {
    const left = before ? this.topicsOf(before) : [];
    const entered = after ? this.topicsOf(after) : [];
    for (const topic of left) {
      const bucket = this.buckets.get(topic);
      if (before && bucket?.delete(before.metadata.name) && bucket.size === 0) this.buckets.delete(topic);
    }
    for (const topic of entered) {
      const bucket = this.buckets.get(topic) ?? new Map<string, KubeObject>();
      if (after) this.buckets.set(topic, bucket.set(after.metadata.name, after));
    }
    return [...left, ...entered];
  }

  private topicsOf(object: KubeObject): string[] {
    try {
      return this.keysOf(object).map((key) => this.topicOf(object.metadata.namespace, key));
    } catch {
      // Thrown here, the fault of one object would break the watch for everyone. Its own pass reports it.
      return [];
    }
  }
}
