// Keystone cuts a list of endpoints at its list_limit, and has no way to ask for the rest.
import { INTERFACES } from '@plinth/api-keystone';
import type { Entity, IdentityClient, Listing } from '@plinth/keystone-client';

/** A list that is cut is asked for again, one interface at a time. */
export async function listEndpoints(
  client: IdentityClient,
  query: Record<string, string>,
): Promise<Listing<Entity>> {
  const whole = await client.listPart('endpoints', query);
  if (!whole.isTruncated) return whole;
  const parts = await Promise.all(
    INTERFACES.map((name) => client.listPart('endpoints', { ...query, interface: name })),
  );
  return { items: parts.flatMap(({ items }) => items), isTruncated: parts.some((part) => part.isTruncated) };
}

/** All the endpoints that Keystone will list, and those of `ids` in any case. */
export async function listEndpointsWith(client: IdentityClient, ids: readonly string[]): Promise<Entity[]> {
  const { items, isTruncated } = await client.listPart('endpoints', {});
  if (!isTruncated) return items;
  const unlisted = [...new Set(ids)].filter((id) => !items.some((item) => item.id === id));
  const others = await Promise.all(unlisted.map((id) => client.get('endpoints', id)));
  return [...items, ...others.filter((entry) => entry !== undefined)];
}
