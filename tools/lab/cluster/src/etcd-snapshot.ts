import { isList, isRecord } from '@plinth/api-kubernetes';

/** etcd's limit on the operations of one transaction. */
const BATCH_SIZE = 128;

/** Everything that the API server stores. etcd's JSON gateway takes and gives keys and values in Base64. */
const REGISTRY = { key: btoa('/registry/'), range_end: btoa('/registry0') };

/** The content of an etcd at one time. The API server follows a restore through its watches, as it does any write. */
export class EtcdSnapshot {
  private constructor(
    private readonly url: string,
    private readonly saved: Map<unknown, Record<string, unknown>>,
  ) {}

  static async take(url: string): Promise<EtcdSnapshot> {
    return new EtcdSnapshot(url, await entriesOf(url, REGISTRY));
  }

  /** Bypasses the API server, so no finalizer delays it. Stop every controller first. */
  async restore(): Promise<void> {
    const current = await entriesOf(this.url, { ...REGISTRY, keys_only: true });
    const added = [...current.keys()].filter((key) => !this.saved.has(key));
    while (added.length > 0) {
      const success = added.splice(0, BATCH_SIZE).map((key) => ({ request_delete_range: { key } }));
      await post(this.url, 'txn', { success });
    }
    for (const [key, entry] of this.saved) {
      if (current.get(key)?.mod_revision === entry.mod_revision) continue;
      const { header } = await post(this.url, 'put', { key, value: entry.value });
      entry.mod_revision = isRecord(header) ? header.revision : undefined;
    }
  }
}

async function entriesOf(url: string, range: object): Promise<Map<unknown, Record<string, unknown>>> {
  const { kvs } = await post(url, 'range', range);
  return new Map((isList(kvs) ? kvs : []).filter(isRecord).map((entry) => [entry.key, entry]));
}

async function post(url: string, operation: string, body: object): Promise<Record<string, unknown>> {
  const response = await fetch(`${url}/v3/kv/${operation}`, { method: 'POST', body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`etcd refused a ${operation}: ${await response.text()}`);
  const reply: unknown = await response.json();
  return isRecord(reply) ? reply : {};
}
