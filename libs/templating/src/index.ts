export { Budget, LIMITS } from './budget';
export { TemplateError } from './errors';
export { FUNCTION_NAMES } from './functions/table';
export { parseTemplate, type Template } from './template';
export * as go from './values/data';
export type { Field, Struct, Value } from './values/value';
