export { controlplane } from './app';
