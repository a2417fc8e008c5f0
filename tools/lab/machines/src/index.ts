import { BareMetalHost, VirtualMachine } from '@plinth/api-machines';

export * from './cloud-init';
export * from './kubevirt';
export * from './metal3';

/** Other people's kinds that stand for machines. */
export const MACHINE_KINDS = [BareMetalHost, VirtualMachine];
export * from './aggregate';
