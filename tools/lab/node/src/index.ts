export { buildAppImages } from './app-images';
export { runInNamespaces } from './enter';
export { GUEST_SHELL_PORT } from './guest';
export {
  HOST_PID,
  IRONIC_IMAGE,
  KERNEL_ARGUMENTS,
  NODE_ADDRESS,
  nodeCache,
  OPENSTACK_IMAGE,
  promtool,
  RELEASES,
} from './layout';
export { startIronic, trustBmcCa } from './provisioning/ironic-pod';
export { IRONIC_FILES, IRONIC_URL } from './provisioning/ironic-settings';
export { ctr, importHypervisorImages, importReleases, isInsideLab, startFullLab } from './node';
