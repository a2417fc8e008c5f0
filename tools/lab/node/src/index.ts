export { runInNamespaces } from './enter';
export { OPENSTACK_IMAGE } from './layout';
export { isInsideLab, startFullLab } from './node';
