import { digest, isList, isRecord, own } from '@plinth/api-kubernetes';
import type { ApiClient } from '../client/api-client';

/** The paths of the fields of `sent` that `stored` lacks. The items of a list share their paths. */
function dropped(sent: unknown, stored: unknown, path: string): string[] {
  if (sent !== undefined && stored === undefined) return [path];
  if (isList(sent) && isList(stored))
    return sent.flatMap((item, index) => dropped(item, stored[index], path));
  if (!isRecord(sent) || !isRecord(stored)) return [];
  return Object.entries(sent).flatMap(([key, value]) => dropped(value, own(stored, key), `${path}.${key}`));
}

function without(value: unknown, paths: ReadonlySet<string>, path: string): unknown {
  if (isList(value)) return value.map((item) => without(item, paths, path));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([key]) => !paths.has(`${path}.${key}`))
      .map(([key, inner]) => [key, without(inner, paths, `${path}.${key}`)]),
  );
}

/**
 * Remembers the status fields that a kind's CRD lacks, until that CRD is replaced. An app may not watch CRDs, but anyone
 * may read the index of the OpenAPI documents, which changes with any CRD's schema.
 */
export class OlderCrd {
  private readonly lacking = new Set<string>();
  private refusingSchema: string | undefined;

  constructor(
    private readonly client: ApiClient,
    private readonly onReplaced: () => void,
  ) {}

  /** `status` as the CRD is known to store it. */
  pruned(status: unknown): unknown {
    return this.lacking.size > 0 ? without(status, this.lacking, 'status') : status;
  }

  /** Learns from a status write. Resolves to the fields that it lost, and that were not known to be lacking. */
  async note(sent: unknown, stored: unknown): Promise<string[]> {
    const fields = [...new Set(dropped(sent, stored, 'status'))].filter((field) => !this.lacking.has(field));
    for (const field of fields) this.lacking.add(field);
    if (fields.length > 0) this.refusingSchema ??= (await this.readSchemaHash()) ?? '';
    return fields;
  }

  /** Costs a request only while the older CRD is installed. */
  async check(): Promise<void> {
    const schema = this.refusingSchema === undefined ? undefined : await this.readSchemaHash();
    if (schema === undefined || schema === this.refusingSchema) return;
    this.refusingSchema = undefined;
    this.lacking.clear();
    this.onReplaced();
  }

  /** Undefined if it cannot be read now. The next check asks again. */
  private async readSchemaHash(): Promise<string | undefined> {
    const index = await this.client.request({ method: 'GET', path: '/openapi/v3' }).catch(() => undefined);
    return index === undefined ? undefined : digest(index);
  }
}
