import { type Kind, type KubeObject, type ObjectMeta, Secret, secretData } from '@plinth/api-kubernetes';
import type { ApiClient } from '@plinth/runtime';

/** A manifest, with the kind to send it as. */
export interface Item {
  readonly kind: Kind;
  readonly object: KubeObject;
}

export const item = (kind: Kind, metadata: ObjectMeta, fields: object = {}): Item => ({
  kind,
  object: { apiVersion: kind.apiVersion, kind: kind.kind, metadata, ...fields },
});

export const secret = (namespace: string, name: string, values: Record<string, string>): Item =>
  item(Secret, { namespace, name }, { data: secretData(values) });

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

/** Applies it, and then writes its status if it has one. */
export async function send(client: ApiClient, { kind, object }: Item): Promise<void> {
  const stored = await client.apply(kind, { ...object, status: undefined });
  if (object.status) await client.replaceStatus(kind, stored, object.status);
}
