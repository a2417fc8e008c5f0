export { buildAppImages } from './app-images';
export { runInNamespaces } from './enter';
export { HOST_PID, OPENSTACK_IMAGE, promtool, RELEASES } from './layout';
export { ctr, importReleases, isInsideLab, startFullLab } from './node';
