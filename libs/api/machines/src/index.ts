// Third parties' kinds that stand for machines, typed only as far as Plinth uses them.
export * from './kubevirt';
export * from './metal3';
