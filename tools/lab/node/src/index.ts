export { buildAppImages } from './app-images';
export { runInNamespaces } from './enter';
export { GUEST_SHELL_PORT } from './guest';
export {
  HOST_PID,
  IRONIC_IMAGE,
  NODE_ADDRESS,
  nodeCache,
  OPENSTACK_IMAGE,
  promtool,
  RABBITMQ_IMAGE,
  RELEASES,
  SERVICE_IMAGE,
  SUSHY_TOOLS_IMAGE,
  TEMPEST_IMAGE,
} from './layout';
export { startIronic, trustBmcCa } from './provisioning/ironic-pod';
export { IRONIC_FILES, IRONIC_URL } from './provisioning/ironic-settings';
export { chartImageOf } from './hypervisor-images';
export { ctr, importHypervisorImages, importOnce, importRelease, isInsideLab, startFullLab } from './node';
export { applyInOwnKernel } from './own-kernel';
