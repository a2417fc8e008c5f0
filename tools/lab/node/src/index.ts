export { runInNamespaces } from './enter';
export { HOST_PID, OPENSTACK_IMAGE } from './layout';
export { isInsideLab, startFullLab } from './node';
