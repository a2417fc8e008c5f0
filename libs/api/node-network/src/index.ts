// Third parties' kinds that put networks on nodes and pods, typed only as far as Plinth uses them.
export * from './multus';
export * from './nmstate';
export * from './sriov';
