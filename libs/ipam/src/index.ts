export { bitsOf, type Address, addressKey, type Family, formatAddress, parseAddress } from './address';
export * from './pool';
export * from './range';
export * from './search';
