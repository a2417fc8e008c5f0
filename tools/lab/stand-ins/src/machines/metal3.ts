import { annotationOf, isTerminating, jsonEqual, type ObjectRef, Secret } from '@plinth/api-kubernetes';
import {
  BareMetalHost,
  type BareMetalHostStatus,
  type Hardware,
  METAL3_DETACHED,
  METAL3_FINALIZER,
  provisioningStateOf,
} from '@plinth/api-machines';
import { type Lab, NotYet, simulate } from '@plinth/lab';
import type { ApiClient } from '@plinth/runtime';
import { startAdmission } from '../admission';
import { refusalsOf } from './baremetal-operator/admission';
import { guard, keyOf } from './simulation';

/** metal3's own way to skip inspection: the annotation holds the hardware, as JSON. */
export const HARDWARE_ANNOTATION = 'inspect.metal3.io/hardwaredetails';

/** What inspection finds on a host without that annotation. */
export const SIMULATED_HARDWARE: Hardware = {
  cpu: { arch: 'x86_64', count: 4, clockMegahertz: 2400 },
  ramMebibytes: 32_768,
  storage: [{ name: '/dev/vda', sizeBytes: 100 * 2 ** 30, rotational: false }],
};

/** The states that a host passes through, and in which a test can keep it. */
export type Metal3Step = 'registering' | 'provisioning' | 'deprovisioning' | 'deleting';

const isHardware = (value: unknown): value is Hardware => typeof value === 'object' && value !== null;

/** The state after this one, if nothing holds the host up. */
function nextState(host: BareMetalHost): string {
  const state = provisioningStateOf(host);
  const wanted = host.spec?.image?.url;
  const written = host.status?.provisioning?.image?.url;
  if (isTerminating(host)) return 'deleting';
  if (state === '') return 'registering';
  if (state === 'registering' || state === 'deprovisioning') return 'available';
  if (state === 'available') return wanted && host.spec?.online ? 'provisioning' : state;
  // As with the real one, another URL wipes the machine.
  return wanted === written ? 'provisioned' : 'deprovisioning';
}

/**
 * Stands in for metal3's baremetal-operator, and dials no BMC. A host registers once its credentials exist, becomes
 * available, is provisioned while it has an image, and keeps a finalizer until it has been through `deleting`.
 */
export class SimulatedMetal3 {
  private readonly held = new Map<string, Metal3Step>();
  private readonly faults = new Map<string, string>();
  private readonly validated = new Map<string, string>();
  private wake: (ref: ObjectRef) => void = () => undefined;

  /** It stops with the lab. */
  static async start(lab: Lab): Promise<SimulatedMetal3> {
    const metal3 = new SimulatedMetal3();
    await startAdmission(lab, BareMetalHost, refusalsOf);
    metal3.wake = await simulate(lab, 'metal3', BareMetalHost, (host, client) => metal3.step(host, client));
    return metal3;
  }

  /** Keeps a host in `step` once it gets there. The host need not exist yet. */
  hold(ref: ObjectRef, step: Metal3Step = 'deleting'): void {
    this.held.set(keyOf(ref), step);
  }

  /** Makes a host report an error, and stay as it is. */
  fail(ref: ObjectRef, message: string): void {
    this.faults.set(keyOf(ref), message);
    this.wake(ref);
  }

  /** Makes a host report that Ironic has been given this version of its credentials' Secret. */
  validate(ref: ObjectRef, credentialsVersion: string): void {
    this.validated.set(keyOf(ref), credentialsVersion);
    this.wake(ref);
  }

  /** Ends a hold or a failure. */
  resume(ref: ObjectRef): void {
    this.held.delete(keyOf(ref));
    this.faults.delete(keyOf(ref));
    this.wake(ref);
  }

  /** Makes one change to the host, whose watch event runs this again. */
  private async step(host: BareMetalHost, client: ApiClient): Promise<void> {
    const state = provisioningStateOf(host);
    const key = keyOf(host.metadata);
    const isHeld = this.held.get(key) === state;
    if (await guard(client, BareMetalHost, host, METAL3_FINALIZER, state === 'deleting' && !isHeld)) return;

    const missing = await missingSecret(host, client);
    const error = this.faults.get(key) ?? missing;
    const isDetached = annotationOf(host, METAL3_DETACHED) !== undefined;
    const stays = !isTerminating(host) && (isHeld || isDetached || error !== undefined);
    const credentialsVersion = this.validated.get(key);
    const status = {
      ...statusIn(stays ? state : nextState(host), host),
      operationalStatus: error !== undefined ? 'error' : isDetached ? 'detached' : 'OK',
      goodCredentials: credentialsVersion === undefined ? undefined : { credentialsVersion },
      errorMessage: error ?? '',
      errorCount: error === undefined ? 0 : 1,
    };
    if (!jsonEqual(status, host.status)) await client.replaceStatus(BareMetalHost, host, status);
    // Secrets are not watched. Throwing has the host retried.
    if (missing !== undefined) throw new NotYet(missing);
  }
}

/** Registering needs the BMC's credentials, and provisioning the cloud-init data. */
async function missingSecret(host: BareMetalHost, client: ApiClient): Promise<string | undefined> {
  const { bmc, userData, networkData } = host.spec ?? {};
  const state = isTerminating(host) ? '' : provisioningStateOf(host);
  const needed =
    state === 'registering'
      ? [{ name: bmc?.credentialsName }]
      : state === 'provisioning'
        ? [userData, networkData]
        : [];
  for (const ref of needed) {
    if (
      ref?.name &&
      !(await client.get(Secret, { namespace: host.metadata.namespace, ...ref, name: ref.name }))
    )
      return `Secret ${ref.name} does not exist`;
  }
  return undefined;
}

function statusIn(state: string, host: BareMetalHost): BareMetalHostStatus {
  const given: unknown = JSON.parse(annotationOf(host, HARDWARE_ANNOTATION) ?? 'null');
  const written = host.status?.provisioning?.image ?? host.spec?.image;
  const isInspected = state !== '' && state !== 'registering';
  return {
    provisioning: {
      ID: host.metadata.uid,
      state,
      image: state === 'provisioning' || state === 'provisioned' ? written : undefined,
    },
    provisioningFailCount: 0,
    poweredOn: host.spec?.online ?? false,
    hardware:
      host.status?.hardware ?? (isInspected ? (isHardware(given) ? given : SIMULATED_HARDWARE) : undefined),
  };
}
