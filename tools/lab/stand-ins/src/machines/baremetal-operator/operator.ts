import { setTimeout } from 'node:timers/promises';
import { jsonEqual, type ObjectRef, Secret } from '@plinth/api-kubernetes';
import {
  BareMetalHost,
  type BareMetalHostStatus,
  METAL3_FINALIZER,
  provisioningStateOf,
} from '@plinth/api-machines';
import { type Lab, NotYet, simulate } from '@plinth/lab';
import type { ApiClient } from '@plinth/runtime';
import { startAdmission } from '../../admission';
import { guard } from '../simulation';
import { refusalsOf } from './admission';
import { Ironic, type IronicNode } from './ironic';
import { nextStep } from './next-step';
import { configDriveOf, deployChangesOf, driverInfoOf, newNodeOf, nodeNameOf } from './node-fields';

/** How long an error is shown before the step is tried again. */
const RETRY_MS = 5000;

const HEALTHY = { operationalStatus: 'OK', errorType: undefined, errorMessage: '', errorCount: 0 };

/**
 * Stands in for metal3's baremetal-operator, with its webhook, in front of a real Ironic. It registers, inspects,
 * provisions, cleans, powers and deletes Redfish hosts. It neither detaches nor adopts one.
 */
export class SimulatedBaremetalOperator {
  /** Every error that a host has been given. */
  readonly errors: string[] = [];

  private constructor(
    readonly ironic: Ironic,
    private readonly client: ApiClient,
  ) {}

  /** It stops with the lab. */
  static async start(lab: Lab, ironicUrl: string): Promise<SimulatedBaremetalOperator> {
    const client = lab.connect('simulated-baremetal-operator');
    const operator = new SimulatedBaremetalOperator(new Ironic(ironicUrl), client);
    await startAdmission(lab, BareMetalHost, refusalsOf);
    await simulate(lab, 'baremetal-operator', BareMetalHost, async (host) => {
      await operator.step(host);
      throw new NotYet('Ironic and the Secrets are polled');
    });
    return operator;
  }

  nodeOf(host: BareMetalHost): Promise<IronicNode | undefined> {
    return this.ironic.node(nodeNameOf(host));
  }

  private async step(host: BareMetalHost): Promise<void> {
    const node = await this.nodeOf(host);
    const isGone = !node && provisioningStateOf(host) === 'deleting';
    if ((await guard(this.client, BareMetalHost, host, METAL3_FINALIZER, isGone)) || isGone) return;

    const credentials = await this.secretOf(host, { name: host.spec?.bmc?.credentialsName });
    if (!credentials) throw new NotYet('the host has no credentials');
    const credentialsVersion = credentials.metadata.resourceVersion;
    if (node && credentialsVersion === host.status?.goodCredentials?.credentialsVersion)
      return this.advance(host, node);

    const driverInfo = driverInfoOf(host, credentials);
    if (node) await this.ironic.update(node.uuid, { '/driver_info': driverInfo });
    else await this.ironic.enroll(newNodeOf(host, driverInfo), host.spec?.bootMACAddress);
    // As the real one does, it calls credentials good once Ironic has them.
    await this.report(host, node, { goodCredentials: { credentialsVersion } });
  }

  private async advance(host: BareMetalHost, node: IronicNode): Promise<void> {
    const { ironic } = this;
    const { uuid: ID } = node;
    const step = nextStep(host, node);
    switch (step.kind) {
      case 'wait':
        return this.report(host, node, {});
      case 'enter': {
        const { state } = step;
        const image = state === 'provisioned' ? host.spec?.image : undefined;
        return this.report(host, node, { ...HEALTHY, provisioning: { ID, state, image } });
      }
      case 'inspected': {
        const hardware = await ironic.hardware(ID);
        return this.report(host, node, { ...HEALTHY, hardware, provisioning: { ID, state: 'available' } });
      }
      case 'deploy': {
        const [user, network] = await Promise.all(
          [host.spec?.userData, host.spec?.networkData].map((ref) => this.secretOf(host, ref)),
        );
        await ironic.update(ID, deployChangesOf(host));
        return ironic.move(ID, 'active', { configdrive: configDriveOf(host, user, network) });
      }
      case 'endMaintenance':
        return ironic.update(ID, { '/maintenance': false });
      case 'delete':
        await ironic.update(ID, { '/maintenance': true });
        return ironic.delete(ID);
      case 'move':
      case 'power':
        if (step.failure) await this.reportFailure(host, node, step.failure);
        return ironic[step.kind](ID, step.target);
    }
  }

  private async reportFailure(host: BareMetalHost, node: IronicNode, errorType: string): Promise<void> {
    const errorMessage = node.last_error ?? node.provision_state;
    const errorCount = (host.status?.errorCount ?? 0) + 1;
    await this.report(host, node, { operationalStatus: 'error', errorType, errorMessage, errorCount });
    this.errors.push(`${host.metadata.name}: ${errorType}: ${errorMessage}`);
    await setTimeout(RETRY_MS, undefined, { ref: false });
  }

  private async report(host: BareMetalHost, node: IronicNode | undefined, change: BareMetalHostStatus) {
    const poweredOn = node?.power_state === 'power on';
    const isPowerRepaired =
      host.status?.errorType === 'power management error' && poweredOn === host.spec?.online;
    const status = {
      ...HEALTHY,
      provisioning: { ID: host.metadata.uid, state: 'registering' },
      provisioningFailCount: 0,
      ...host.status,
      ...(isPowerRepaired && HEALTHY),
      poweredOn,
      ...change,
    };
    if (!jsonEqual(status, host.status)) await this.client.replaceStatus(BareMetalHost, host, status);
  }

  /** Throws while a Secret that the host names does not exist. */
  private async secretOf(
    host: BareMetalHost,
    ref: Partial<ObjectRef> | undefined,
  ): Promise<Secret | undefined> {
    if (!ref?.name) return undefined;
    const secret = await this.client.get(Secret, { namespace: host.metadata.namespace, name: ref.name });
    if (!secret) throw new NotYet(`Secret ${ref.name} does not exist`);
    return secret;
  }
}
