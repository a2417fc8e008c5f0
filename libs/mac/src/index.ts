export * from './allocate';
export { parseMac, parseMacPrefix } from './mac';
