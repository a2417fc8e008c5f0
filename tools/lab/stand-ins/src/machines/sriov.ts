import { SriovNodePolicy } from '@plinth/api-node-network';
import type { Lab } from '@plinth/lab';
import { type Refusal, startAdmission } from '../admission';

/** The rules of the operator's webhook in release 1.6 that need no node. */
function policyRefusals({ spec }: SriovNodePolicy): Refusal[] {
  const { resourceName = '', numVfs, nicSelector } = spec ?? {};
  return [
    !/^\w{1,63}$/.test(resourceName) &&
      `the resource name ${resourceName} is not 1 to 63 letters, digits and _`,
    !nicSelector?.pfNames?.length && !nicSelector?.rootDevices?.length && 'nicSelector selects nothing',
    !numVfs && 'numVfs may not be 0',
  ];
}

/** Stands in for the webhook of the SR-IOV network operator, and configures nothing. */
export const simulateSriov = (lab: Lab): Promise<void> =>
  startAdmission(lab, SriovNodePolicy, policyRefusals);
