export { buildAppImages } from './app-images';
export { runInNamespaces } from './enter';
export { GUEST_SHELL_PORT } from './guest';
export { HOST_PID, NODE_ADDRESS, nodeCache, OPENSTACK_IMAGE, promtool, RELEASES } from './layout';
export { ctr, importHypervisorImages, importReleases, isInsideLab, startFullLab } from './node';
