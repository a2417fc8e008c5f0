// What the tests of Keystone and Placement add to the harness.
export * from './certificates';
export * from './service-lab';
export * from './service-namespace';
