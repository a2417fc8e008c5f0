import { jsonEqual } from '@plinth/api-kubernetes';
import {
  Hypervisor,
  type HypervisorSpec,
  hypervisorSpecSchema,
  type HypervisorStatus,
} from '@plinth/api-vino';
import { type ApiClient, hasCode, Informer } from '@plinth/runtime';
import type { Logger } from 'pino';
import { AGENT_FOLDER } from '../plan/state';
import type { Settings } from '../settings';
import { readJson, writeJson } from './files';

const FILE = `${AGENT_FOLDER}/record.json`;

export interface Snapshot {
  readonly spec: HypervisorSpec;
  /** Absent if the spec is the copy on disk. */
  readonly live?: Hypervisor;
}

/** The node's Hypervisor. A copy is kept on disk, so the VMs and their BMCs need neither it nor the API server. */
export class NodeRecord {
  private readonly informer: Informer<Hypervisor>;
  private copy: HypervisorSpec | undefined;

  constructor(
    private readonly client: ApiClient,
    private readonly settings: Settings,
    private readonly log: Logger,
    onChange: () => void,
  ) {
    const selection = { namespace: settings.namespace, name: settings.node };
    this.informer = new Informer(Hypervisor, { client, log, selection, onChange });
  }

  /** It does not wait for the API server. */
  async start(): Promise<void> {
    this.copy = await readJson(FILE, hypervisorSpecSchema).catch((error: unknown) => {
      this.log.warn({ error }, 'waiting for the record, since its copy cannot be read');
      return undefined;
    });
    void this.informer.start();
  }

  stop(): Promise<void> {
    return this.informer.stop();
  }

  async read(): Promise<Snapshot | undefined> {
    const { namespace, node: name, vino } = this.settings;
    const live = this.informer.store.get({ namespace, name });
    if (live?.spec.vino !== vino) return this.copy?.vino === vino ? { spec: this.copy } : undefined;
    if (!jsonEqual(live.spec, this.copy)) {
      // A full disk must not stop the removal that would make room.
      await writeJson(FILE, live.spec).then(
        () => (this.copy = live.spec),
        (error: unknown) => this.log.error({ error }, 'cannot store the record'),
      );
    }
    return { spec: live.spec, live };
  }

  async report(live: Hypervisor, status: HypervisorStatus): Promise<void> {
    const next = { ...status, observedGeneration: live.metadata.generation };
    if (jsonEqual(next, live.status)) return;
    await this.client.replaceStatus(Hypervisor, live, next).catch((error: unknown) => {
      // The change that caused either also causes another pass.
      if (!hasCode(error, 404, 409)) throw error;
    });
  }
}
