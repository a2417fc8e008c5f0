import { digest } from '@plinth/api-kubernetes';
import type { ApiClient } from '../client/api-client';

/**
 * Remembers that a kind's CRD lacks the status fields that we have added, until that CRD is replaced. An app may not
 * watch CRDs, but anyone may read the index of the OpenAPI documents, which changes with any CRD's schema.
 */
export class OlderCrd {
  private refusingSchema: string | undefined;

  constructor(
    private readonly client: ApiClient,
    private readonly onReplaced: () => void,
  ) {}

  get isInstalled(): boolean {
    return this.refusingSchema !== undefined;
  }

  async note(): Promise<void> {
    this.refusingSchema ??= (await this.readSchemaHash()) ?? '';
  }

  /** Costs a request only while the older CRD is installed. */
  async check(): Promise<void> {
    const schema = this.isInstalled ? await this.readSchemaHash() : undefined;
    if (schema === undefined || schema === this.refusingSchema) return;
    this.refusingSchema = undefined;
    this.onReplaced();
  }

  /** Undefined if it cannot be read now. The next check asks again. */
  private async readSchemaHash(): Promise<string | undefined> {
    const index = await this.client.request({ method: 'GET', path: '/openapi/v3' }).catch(() => undefined);
    return index === undefined ? undefined : digest(index);
  }
}
