export { waitForExamples } from './examples';
export * from './environment';
export * from './table';
export { NAMESPACE } from './setup';
export { HYPERVISORS, RUNTIME_NAMESPACE } from './setups/vino-bmh';
export { applyExamples, EXAMPLES } from './examples';
export { labBaremetalSet, labVino } from './vms/manifests';
export { prepareProvisioning, startProvisioningLab } from './vms/provisioning-lab';
export { SshClient } from './vms/ssh';
