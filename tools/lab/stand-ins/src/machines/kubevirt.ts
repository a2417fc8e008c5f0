import {
  complete,
  controllerReference,
  isTerminating,
  type ObjectRef,
  PersistentVolumeClaim,
  Secret,
} from '@plinth/api-kubernetes';
import { VirtualMachine } from '@plinth/api-machines';
import { FaultProxy, type Lab, NotYet, simulate } from '@plinth/lab';
import { type ApiClient, ApiError, hasCode } from '@plinth/runtime';
import { startAdmission } from '../admission';
import { vmRefusals } from './kubevirt-admission';
import { guard, keyOf } from './simulation';
import { isAllowed, virtApi } from './virt-api';

const FINALIZER = 'kubevirt.io/virtualMachineControllerFinalize';

/** Where a test can keep a VM: with its `start` refused, booting, or deleted but not gone. */
export type KubeVirtStep = 'start' | 'boot' | 'deletion';

/** What CDI leaves once it has imported an image. */
export const baseImage = (ref: ObjectRef, phase = 'Succeeded') =>
  complete(PersistentVolumeClaim, {
    metadata: { ...ref, annotations: { 'cdi.kubevirt.io/storage.pod.phase': phase } },
    spec: { accessModes: ['ReadWriteMany'], resources: { requests: { storage: '10Gi' } } },
  });

/**
 * Stands in for KubeVirt and CDI, and runs nothing. A VM gets a PersistentVolumeClaim per disk, and once started is
 * ready if the Secrets that it mounts exist.
 */
export class SimulatedKubeVirt {
  /** Each accepted `start`, as `<namespace>/<name>`. */
  readonly starts: string[] = [];
  private readonly held = new Map<string, KubeVirtStep>();
  private readonly disksMade = new Set<string>();
  private wake: (ref: ObjectRef) => void = () => undefined;

  private constructor(
    private readonly client: ApiClient,
    /** The cluster's API with KubeVirt's `start` and `stop` added. Whoever needs those must connect here. */
    readonly proxy: FaultProxy,
  ) {}

  /** It stops with the lab. */
  static async start(lab: Lab): Promise<SimulatedKubeVirt> {
    const kubevirt = new SimulatedKubeVirt(lab.connect('simulated-kubevirt'), await FaultProxy.start(lab));
    kubevirt.proxy.intercept = virtApi(
      (ref, action) => kubevirt.request(ref, action),
      (...asked) => isAllowed(kubevirt.client, ...asked),
    );
    await startAdmission(lab, VirtualMachine, vmRefusals);
    kubevirt.wake = await simulate(lab, 'kubevirt', VirtualMachine, (vm) => kubevirt.step(vm));
    return kubevirt;
  }

  /** The VM need not exist yet. */
  hold(ref: ObjectRef, step: KubeVirtStep): void {
    this.held.set(keyOf(ref), step);
  }

  resume(ref: ObjectRef): void {
    this.held.delete(keyOf(ref));
    this.wake(ref);
  }

  /** What `virtctl start` and `virtctl stop` ask for. */
  async request(ref: ObjectRef, action: 'Start' | 'Stop'): Promise<void> {
    if (this.held.get(keyOf(ref)) === 'start')
      throw new ApiError(503, 'the simulated virt-api is unavailable');
    for (;;) {
      const vm = await this.client.get(VirtualMachine, ref);
      if (!vm) throw new ApiError(404, `VirtualMachine ${ref.name} not found`);
      if (vm.status?.stateChangeRequests?.length)
        throw new ApiError(409, 'a start or stop is already underway');
      if ((vm.status?.created ?? false) === (action === 'Start'))
        throw new ApiError(409, `VM is ${action === 'Start' ? 'already' : 'not'} running`);
      try {
        await this.report(vm, { ...vm.status, stateChangeRequests: [{ action }] });
        if (action === 'Start') this.starts.push(keyOf(ref));
        return;
      } catch (error) {
        if (!hasCode(error, 409)) throw error;
      }
    }
  }

  /** Makes one change to the VM, whose watch event runs this again. */
  private async step(vm: VirtualMachine): Promise<void> {
    const held = this.held.get(keyOf(vm.metadata));
    if ((await guard(this.client, VirtualMachine, vm, FINALIZER, held !== 'deletion')) || isTerminating(vm))
      return;
    await this.makeDisks(vm);

    const { created = false, ready, printableStatus, stateChangeRequests: [asked] = [] } = vm.status ?? {};
    const { runStrategy } = vm.spec;
    const runs =
      runStrategy === 'Manual' ? (asked ? asked.action === 'Start' : created) : runStrategy !== 'Halted';
    if (asked || runs !== created || !printableStatus) {
      await this.report(
        vm,
        runs ? { created: true, printableStatus: 'Starting' } : { printableStatus: 'Stopped' },
      );
    } else if (created && !ready && held !== 'boot') {
      await this.checkSecrets(vm);
      await this.report(vm, { created, ready: true, printableStatus: 'Running' });
    }
  }

  private async makeDisks(vm: VirtualMachine): Promise<void> {
    for (const { metadata, spec } of vm.spec.dataVolumeTemplates ?? []) {
      const ref = { namespace: vm.metadata.namespace, name: metadata.name };
      const key = `${vm.metadata.uid ?? ''}/${ref.name}`;
      if (this.disksMade.has(key)) continue;
      const disk = { metadata: { ...ref, ownerReferences: [controllerReference(vm)] }, spec: spec.pvc };
      if (!(await this.client.get(PersistentVolumeClaim, ref)))
        await this.client.create(PersistentVolumeClaim, complete(PersistentVolumeClaim, disk));
      this.disksMade.add(key);
    }
  }

  private async checkSecrets({ metadata: { namespace }, spec }: VirtualMachine): Promise<void> {
    const names = (spec.template.spec.volumes ?? []).flatMap(({ secret, cloudInitNoCloud: data }) =>
      data ? [data.secretRef.name, data.networkDataSecretRef.name] : (secret?.secretName ?? []),
    );
    for (const name of names)
      if (!(await this.client.get(Secret, { namespace, name })))
        throw new NotYet(`Secret ${name} does not exist`);
  }

  async report(vm: VirtualMachine, status: VirtualMachine['status']): Promise<void> {
    await this.client.replaceStatus(VirtualMachine, vm, status).catch((error: unknown) => {
      // A CRD that was generated from KubeVirt's types alone has no status subresource.
      if (!hasCode(error, 404)) throw error;
      return this.client.replace(VirtualMachine, { ...vm, status });
    });
  }
}
