export * from './built-in';
export * from './json';
export * from './kind';
export * from './names';
export * from './nodes';
export * from './object';
export * from './pods';
export * from './remembered';
