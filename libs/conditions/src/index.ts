export * from './condition';
export * from './outcome';
export * from './readiness';
export * from './severity';
export * from './standard';
export * from './state';
