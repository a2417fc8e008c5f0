import { digest } from '@plinth/api-kubernetes';
import type { ApiClient } from '../client/api-client';

/**
 * Remembers that a kind's CRD lacks the status fields that we have added, until that CRD is replaced. An app may not
 * watch CRDs, but anyone may read the index of the OpenAPI documents, which changes with any CRD's schema.
 */
export class OlderCrd {
  /** The status fields that the CRD has refused. */
  readonly lacking = new Set<string>();
  private refusingSchema: string | undefined;

  constructor(
    private readonly client: ApiClient,
    private readonly onReplaced: () => void,
  ) {}

  async note(fields: readonly string[]): Promise<void> {
    for (const field of fields) this.lacking.add(field);
    this.refusingSchema ??= (await this.readSchemaHash()) ?? '';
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
