import type { Hardware } from '@plinth/api-machines';
import { list, integer, flag, object, optional, type Static, text, type TSchema } from '@plinth/api-schema';
import { NotYet } from '@plinth/lab';
import { Parse } from 'typebox/schema';
import { request } from 'undici';

const nodeSchema = object('', {
  uuid: text(''),
  provision_state: text(''),
  target_provision_state: optional(text('')),
  power_state: optional(text('')),
  target_power_state: optional(text('')),
  last_error: optional(text('')),
  reservation: optional(text('')),
  inspection_finished_at: optional(text('')),
  maintenance: flag(''),
});

export type IronicNode = Static<typeof nodeSchema>;

const inventorySchema = object('', {
  inventory: object('', {
    cpu: object('', { architecture: text(''), count: integer('') }),
    memory: object('', { physical_mb: integer('') }),
    interfaces: list('', object('', { name: text(''), mac_address: text('') })),
    disks: list('', object('', { name: text(''), size: integer(''), rotational: flag('') })),
  }),
});

/** The fields to set, by their JSON pointers. */
export type NodeChanges = Readonly<Record<string, unknown>>;

/** The part of Ironic's API that metal3 uses. A node that is busy makes a call throw `NotYet`. */
export class Ironic {
  constructor(private readonly url: string) {}

  node(name: string): Promise<IronicNode | undefined> {
    return this.read(`nodes/${name}`, nodeSchema);
  }

  async hardware(name: string): Promise<Hardware | undefined> {
    const { inventory } = (await this.read(`nodes/${name}/inventory`, inventorySchema)) ?? {};
    return (
      inventory && {
        cpu: { arch: inventory.cpu.architecture, count: inventory.cpu.count },
        ramMebibytes: inventory.memory.physical_mb,
        nics: inventory.interfaces.map(({ name, mac_address }) => ({ name, mac: mac_address })),
        storage: inventory.disks.map(({ name, size, rotational }) => ({ name, sizeBytes: size, rotational })),
      }
    );
  }

  async enroll(node: { readonly uuid: string }, mac: string | undefined): Promise<void> {
    await this.send('POST', 'nodes', node);
    await this.send('POST', 'ports', { node_uuid: node.uuid, address: mac, pxe_enabled: true });
  }

  async update(name: string, changes: NodeChanges): Promise<void> {
    const patch = Object.entries(changes).map(([path, value]) => ({ op: 'add', path, value }));
    await this.send('PATCH', `nodes/${name}`, patch);
  }

  async move(name: string, target: string, more: object = {}): Promise<void> {
    await this.send('PUT', `nodes/${name}/states/provision`, { target, ...more });
  }

  async power(name: string, target: string): Promise<void> {
    await this.send('PUT', `nodes/${name}/states/power`, { target });
  }

  async delete(name: string): Promise<void> {
    await this.send('DELETE', `nodes/${name}`);
  }

  private async read<S extends TSchema>(path: string, schema: S): Promise<Static<S> | undefined> {
    const body = await this.send('GET', path);
    const withoutNulls = (_key: string, value: unknown) => value ?? undefined;
    return body === undefined ? undefined : Parse(schema, JSON.parse(body, withoutNulls));
  }

  private async send(
    method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE',
    path: string,
    body?: object,
  ): Promise<string | undefined> {
    const response = await request(`${this.url}/v1/${path}`, {
      method,
      headers: { 'content-type': 'application/json', 'x-openstack-ironic-api-version': '1.89' },
      body: JSON.stringify(body),
    });
    const answer = await response.body.text();
    if (response.statusCode < 300) return answer;
    if (response.statusCode === 404 && method === 'GET') return undefined;
    const message = `Ironic answered ${method} ${path} with ${response.statusCode}: ${answer}`;
    throw response.statusCode === 409 ? new NotYet(message) : new Error(message);
  }
}
