import { randomBytes } from 'node:crypto';
import { complete, Event, type KubeObject } from '@plinth/api-kubernetes';
import { timestamp } from '@plinth/conditions';
import type { Logger } from 'pino';
import type { ApiClient } from '../client/api-client';
import { messageOf } from '../client/errors';

export interface Notice {
  readonly type: 'Normal' | 'Warning';
  readonly reason: string;
  readonly message: string;
}

/** Records Events, and logs them. It never fails a reconcile: a namespace that is being deleted refuses them all. */
export class EventRecorder {
  constructor(
    private readonly client: ApiClient,
    private readonly log: Logger,
  ) {}

  async record(object: KubeObject, { type, reason, message }: Notice): Promise<void> {
    const { apiVersion, kind, metadata } = object;
    const { name, namespace, uid } = metadata;
    const time = timestamp(new Date());
    this.log[type === 'Warning' ? 'warn' : 'info']({ kind, namespace, name, reason }, message);
    const event = complete(Event, {
      metadata: {
        name: `${name.slice(0, 200).replace(/[-.]+$/, '')}.${randomBytes(8).toString('hex')}`,
        namespace: namespace ?? 'default',
      },
      involvedObject: { apiVersion, kind, name, namespace, uid },
      type,
      reason,
      message,
      source: { component: this.client.fieldManager },
      count: 1,
      firstTimestamp: time,
      lastTimestamp: time,
    });
    await this.client
      .create(Event, event)
      .catch((error: unknown) => this.log.debug({ problem: messageOf(error) }, 'cannot record an Event'));
  }
}
