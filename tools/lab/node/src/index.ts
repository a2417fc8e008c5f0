export { buildAppImages } from './app-images';
export { runInNamespaces } from './enter';
export { HOST_PID, OPENSTACK_IMAGE, promtool } from './layout';
export { ctr, isInsideLab, startFullLab } from './node';
