export { keystone } from './app';
