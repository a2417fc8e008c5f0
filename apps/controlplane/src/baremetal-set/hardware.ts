import type { BaremetalSet } from '@plinth/api-director';
import { hasLabels, isTerminating } from '@plinth/api-kubernetes';
import { type BareMetalHost, type Hardware, provisioningStateOf } from '@plinth/api-machines';

type Requirements = BaremetalSet['spec']['hardwareReqs'];

const meets = (found: number | undefined, wanted: number | undefined, exactMatch: boolean | undefined) =>
  wanted === undefined || (found !== undefined && (exactMatch ? found === wanted : found >= wanted));

const whole = (amount: number | undefined, unit = 1) =>
  amount === undefined ? undefined : Math.trunc(amount / unit);

export function meetsRequirements(
  hardware: Hardware | undefined,
  { cpuReqs, memReqs, diskReqs }: Requirements = {},
): boolean {
  const { cpu, ramMebibytes, storage = [] } = hardware ?? {};
  const { gbReq, ssdReq } = diskReqs ?? {};
  const asksType = ssdReq?.ssd === true || ssdReq?.exactMatch === true;
  const hasDisk = storage.some(
    ({ sizeBytes, rotational = false }) =>
      meets(whole(sizeBytes, 2 ** 30), gbReq?.gb, gbReq?.exactMatch) &&
      (!asksType || rotational !== (ssdReq.ssd ?? false)),
  );
  return (
    (cpuReqs?.arch === undefined || cpuReqs.arch === cpu?.arch) &&
    meets(cpu?.count, cpuReqs?.countReq?.count, cpuReqs?.countReq?.exactMatch) &&
    meets(whole(cpu?.clockMegahertz), cpuReqs?.mhzReq?.mhz, cpuReqs?.mhzReq?.exactMatch) &&
    meets(whole(ramMebibytes, 1024), memReqs?.gbReq?.gb, memReqs?.gbReq?.exactMatch) &&
    (hasDisk || (gbReq?.gb === undefined && !asksType))
  );
}

/** Nobody's, switched off, and in good order. */
export const isFree = (host: BareMetalHost): boolean =>
  !host.spec?.consumerRef &&
  !host.spec?.online &&
  !isTerminating(host) &&
  provisioningStateOf(host) === 'available' &&
  !['error', 'detached'].includes(host.status?.operationalStatus ?? '');

export const isCandidate = (host: BareMetalHost, { spec }: BaremetalSet): boolean =>
  isFree(host) &&
  hasLabels(host, spec.bmhLabelSelector) &&
  meetsRequirements(host.status?.hardware, spec.hardwareReqs);
