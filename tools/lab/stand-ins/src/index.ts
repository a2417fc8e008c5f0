// Simulations of other projects' controllers.
export * from './machines';
export * from './openstack';
